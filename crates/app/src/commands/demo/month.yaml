# A made-up team that builds Waymark, a trail map. `day -3 14:00` is three days ago, and `$name` an earlier id.

- {by: ines, call: POST /v1/projects/waymark/members, with: {user: ines, role: admin}}
- {by: ines, call: POST /v1/projects/waymark/members, with: {user: tomas}}
- {by: ines, call: POST /v1/projects/waymark/members, with: {user: priya}}
- {by: ines, call: POST /v1/projects/waymark/members, with: {user: callum}}
- {by: ines, call: POST /v1/projects/accounts/members, with: {user: ines, role: admin}}
- {by: ines, call: POST /v1/projects/accounts/members, with: {user: priya}}
- {by: ines, call: PATCH /v1/projects/accounts, with: {restricted: true}}

# Four weeks ago
- by: ines
  name: planning
  with: {occurred_at: day -29 10:00, tags: [offline maps], kind: meeting, project: waymark,
    content: "Offline maps lead the spring release. Route sharing waits until summer.",
    title: Spring planning, details: {attendees: [Ines, Tomas, Priya, Callum]}}
- by: ines
  with: {occurred_at: day -29 11:30, tags: [offline maps], kind: decision, project: waymark,
    content: "Offline maps ship first, and route sharing moves to summer.",
    details: {rationale: "Half of the support mail is about losing signal on a ridge."}, pinned: true, source: {derived_from: [$planning]}}
- by: tomas
  name: jenkins
  with: {occurred_at: day -28 09:20, tags: [builds], project: waymark,
    content: "Waymark builds on Jenkins."}
- by: tomas
  name: redis
  with: {occurred_at: day -28 14:05, tags: [tile server], project: waymark,
    content: "The tile server keeps rendered tiles in Redis for one hour."}
- by: callum
  name: small
  with: {occurred_at: day -27 10:40, tags: [offline maps], project: waymark,
    content: "An offline region may be 500 MB at most."}
- by: priya
  with: {occurred_at: day -27 15:10, tags: [billing], project: accounts,
    content: "The yearly plan costs 29 euros, with a trial of two weeks."}
- by: callum
  with: {occurred_at: day -26 09:00, tags: [offline maps], kind: commitment, project: waymark,
    content: "Prototype downloading a region for offline use.",
    details: {due_at: day -19 17:00, debtor: Callum, creditor: Ines, status: completed}}
- by: ines
  with: {occurred_at: day -26 16:30, tags: [working style],
    content: "I prefer small pull requests, with the test in the same commit.",
    visibility: private, pinned: true}
- by: tomas
  with: {occurred_at: day -25 11:00, tags: [tile server], project: waymark,
    content: "Tiles are rendered from Postgres, which imports the map data every Monday night."}
- by: callum
  name: polling
  with: {occurred_at: day -24 13:15, tags: [battery], kind: insight, project: waymark,
    content: "Polling GPS every second drains a phone in five hours, so sample by distance instead."}
- by: ines
  with: {occurred_at: day -24 17:45, tags: [hiring],
    content: "The designer role stays open until the spring release is out.",
    visibility: private, fades: true}

# Three weeks ago
- by: tomas
  name: review
  with: {occurred_at: day -22 10:00, tags: [builds], kind: meeting, project: waymark,
    content: "Jenkins failed one build in five last month, mostly from full disks.",
    title: Build review, details: {attendees: [Tomas, Callum]}}
- by: tomas
  with: {occurred_at: day -22 11:00, tags: [builds], kind: decision, project: waymark,
    content: "Builds move from Jenkins to Buildkite.",
    details: {rationale: "Nobody has time to look after the build machines."}, source: {derived_from: [$review]}}
- by: tomas
  with: {occurred_at: day -22 11:10, tags: [builds], kind: commitment, project: waymark,
    content: "Port the signing and upload scripts.",
    details: {due_at: day -16 17:00, debtor: Tomas, creditor: Callum, status: completed}}
- by: priya
  with: {occurred_at: day -21 09:30, tags: [support], project: waymark,
    content: "Support answers within one working day, and Priya takes Mondays and Tuesdays."}
- by: callum
  with: {occurred_at: day -20 15:00, tags: [offline maps], kind: insight, project: waymark,
    content: "Vector tiles make an offline region nine times smaller than raster tiles do."}
- by: callum
  with: {occurred_at: day -19 10:20, tags: [offline maps], kind: decision, project: waymark,
    content: "Offline regions are stored as vector tiles in SQLite.",
    details: {rationale: "One file is easy to resume, check and delete."}}
- by: priya
  with: {occurred_at: day -19 14:00, tags: [billing], project: accounts,
    content: "Refunds within 30 days need no approval."}
- by: tomas
  name: thursday
  with: {occurred_at: day -18 16:10, tags: [releases], project: waymark,
    content: "Releases go out on Thursday mornings."}
- by: tomas
  with: {occurred_at: day -17 12:00, tags: [builds], project: waymark,
    content: "Waymark builds on Buildkite.",
    replaces: [$jenkins]}
- by: tomas
  with: {occurred_at: day -17 18:20, tags: [working style],
    content: "I am away on the first Friday of each month.",
    visibility: private}

# Two weeks ago
- by: ines
  name: outage
  with: {occurred_at: day -15 09:30, tags: [tile server], kind: meeting, project: waymark,
    content: "Maps were blank for 40 minutes after Redis ran out of memory during the Monday import.",
    title: Tile outage, details: {attendees: [Ines, Tomas, Priya]}}
- by: tomas
  with: {occurred_at: day -15 13:00, tags: [tile server], kind: insight, project: waymark,
    content: "An import empties the tile cache, so warm the popular trails before traffic returns.",
    source: {derived_from: [$outage]}}
- by: tomas
  with: {occurred_at: day -14 10:00, tags: [tile server], kind: decision, project: waymark,
    content: "Rendered tiles move to object storage behind a CDN.",
    details: {rationale: "A cold cache should be slow, and never blank."}, source: {derived_from: [$outage]}}
- by: tomas
  with: {occurred_at: day -14 10:15, tags: [tile server], kind: commitment, project: waymark,
    content: "Write up the tile outage for the status page.",
    details: {due_at: day -7 17:00, debtor: Tomas, creditor: Priya}}
- by: priya
  with: {occurred_at: day -13 11:45, tags: [support], kind: insight, project: waymark,
    content: "People who lose a recorded track rarely come back, so those tickets go first."}
- by: ines
  name: staging
  with: {occurred_at: day -12 15:30, tags: [releases], project: waymark,
    content: "The staging database is rebuilt from a backup every Sunday night."}
- by: callum
  with: {occurred_at: day -12 16:40, tags: [battery], project: waymark,
    content: "Recording a track now uses 6% of the battery an hour, down from 20%.",
    source: {derived_from: [$polling]}}
- by: priya
  with: {occurred_at: day -11 09:50, tags: [billing], kind: decision, project: accounts,
    content: "Offline maps are part of the paid plan, with one region free.",
    details: {rationale: "A free region shows people what they would pay for."}}
- by: ines
  with: {occurred_at: day -10 14:20, tags: [accessibility], project: waymark,
    content: "Trail colours must stay apart for people with red-green colour blindness.",
    pinned: true}
- by: ines
  with: {occurred_at: day -10 17:00, tags: [hiring],
    content: "Portfolio reviews are booked in the small room by the stairs.",
    visibility: private, fades: true, importance: 0.2}

# Last week
- by: callum
  name: beta
  with: {occurred_at: day -8 10:00, tags: [offline maps], kind: meeting, project: waymark,
    content: "Forty testers have offline maps. Downloads stall when a phone changes network.",
    title: Beta check-in, details: {attendees: [Callum, Ines, Priya]}}
- by: callum
  with: {occurred_at: day -8 10:45, tags: [offline maps], kind: commitment, project: waymark,
    content: "Resume a download after the network changes.",
    details: {due_at: day 2 17:00, debtor: Callum, creditor: Ines, status: in_progress}}
- by: ines
  name: large
  with: {occurred_at: day -7 11:20, tags: [offline maps], project: waymark,
    content: "An offline region may be 2 GB at most."}
- by: tomas
  with: {occurred_at: day -7 15:00, tags: [tile server], project: waymark,
    content: "The tile server keeps rendered tiles in object storage for a week.",
    replaces: [$redis]}
- by: ines
  with: {occurred_at: day -6 09:10, tags: [accessibility], kind: commitment, project: waymark,
    content: "Run the new palette through a simulator, and report back.",
    details: {due_at: day -2 17:00, debtor: Ines, creditor: Callum}}
- by: callum
  with: {occurred_at: day -6 13:30, tags: [battery], kind: insight, project: waymark,
    content: "Android ends background recording unless a notification stays on screen."}
- by: ines
  name: tuesday
  with: {occurred_at: day -5 10:05, tags: [releases], project: waymark,
    content: "Releases go out on Tuesday afternoons."}
- by: priya
  with: {occurred_at: day -5 16:00, tags: [support], project: waymark,
    content: "Testers ask most for elevation profiles that work offline.",
    source: {derived_from: [$beta]}}
- by: ines
  with: {occurred_at: day -4 11:00, tags: [releases], kind: decision, project: waymark,
    content: "Each release reaches 10% of users for a day before the rest.",
    details: {rationale: "A crash on a hillside cannot wait for a review of the fix."}}
- by: ines
  with: {occurred_at: day -3 09:40, tags: [releases], project: waymark,
    content: "Every Sunday night the staging database gets restored from a backup."}
- by: priya
  with: {occurred_at: day -3 14:30, tags: [billing], kind: commitment, project: accounts,
    content: "Send the accountants the figures for the quarter.",
    details: {due_at: day 5 17:00, debtor: Priya, creditor: Ines}}
- by: tomas
  with: {occurred_at: day -2 12:15, tags: [builds], kind: insight, project: waymark,
    content: "Caching the Gradle folder cuts the Android build from 14 minutes to 5."}
- by: callum
  with: {occurred_at: day -1 16:20, tags: [accessibility], project: waymark,
    content: "VoiceOver reads each waypoint's name, distance and climb."}

# Today
- by: ines
  name: check
  with: {occurred_at: day 0 09:30, tags: [offline maps], kind: meeting, project: waymark,
    content: "Offline maps are ready but for resumed downloads. The store listing needs new screenshots.",
    title: Release check, details: {attendees: [Ines, Tomas, Callum]}}
- by: ines
  with: {occurred_at: day 0 10:00, tags: [releases], kind: decision, project: waymark,
    content: "The spring release goes out next week, with or without elevation profiles.",
    details: {rationale: "The walking season starts at the end of the month."}, source: {derived_from: [$check]}}
- by: ines
  with: {occurred_at: day 0 10:05, tags: [releases], kind: commitment, project: waymark,
    content: "Take new screenshots for the store listing.",
    details: {due_at: day 3 17:00, debtor: Ines, creditor: Priya}}
- by: tomas
  with: {occurred_at: day 0 11:15, tags: [tile server], kind: insight, project: waymark,
    content: "Always version the tile URLs, because the CDN ignores a purge for up to an hour."}

# Second thoughts
- by: ines
  call: PATCH /v1/memories/$staging
  with: {content: The staging database is restored from a backup every Sunday night.}
- {by: ines, call: POST /v1/links, with: {source_id: $large, target_id: $small, relation: contradicts, strength: 0.9}}
- {by: ines, call: POST /v1/links, with: {source_id: $tuesday, target_id: $thursday, relation: contradicts, strength: 0.8}}

# A conversation, and a handbook
- by: ines
  call: POST /v1/memories/batch
  with:
    extraction: {from: messages}
    memories:
      - {kind: message, thread: pricing, speaker: Ines, occurred_at: day -11 09:30, content: "What do other trail apps charge for offline maps?"}
      - {kind: message, thread: pricing, speaker: assistant, occurred_at: day -11 09:31, content: "Your notes say that most include them in a yearly plan."}
- by: ines
  call: POST /v1/knowledge/handbook/learn
  with:
    description: How the made-up team works
    visibility: shared
    document: handbook.md
    content: |
      # Releasing
      Tag the commit, wait for Buildkite, and promote the build to a tenth of users. Watch the crash rate for a day.

      # Being on call
      The person on call answers alerts within 15 minutes from eight to eight. Blank maps are always urgent.

# The board
- {by: callum, call: POST /v1/tasks, with: {id: WM-41, project: waymark, title: Store regions as vector tiles}}
- {by: callum, call: POST /v1/tasks, with: {id: WM-42, project: waymark, title: Resume downloads after a change of network}}
- {by: tomas, call: POST /v1/tasks, with: {id: WM-43, project: waymark, title: Put the CDN in front of tiles}}
- {by: priya, call: POST /v1/tasks, with: {id: WM-44, project: waymark, title: Offline elevation profiles, depends_on: [WM-42]}}
- {by: ines, call: POST /v1/tasks, with: {id: WM-45, project: waymark, title: New screenshots for the store}}
- {by: priya, call: POST /v1/tasks, with: {id: WM-46, project: waymark, title: Translate the offline screens}}
- {by: tomas, call: POST /v1/tasks, with: {id: WM-47, project: waymark, title: Warm the cache after each import}}
- {by: callum, call: POST /v1/tasks/claim, with: {id: WM-41}}
- {by: callum, call: POST /v1/tasks/WM-41/transition, with: {status: done}}
- {by: tomas, call: POST /v1/tasks/claim, with: {id: WM-43}}
- {by: tomas, call: POST /v1/tasks/WM-43/transition, with: {status: done}}
- {by: callum, call: POST /v1/tasks/claim, with: {id: WM-42}}
- {by: tomas, call: POST /v1/tasks/claim, with: {id: WM-47}}
- {by: priya, call: POST /v1/tasks/claim, with: {id: WM-46}}
- {by: priya, call: POST /v1/tasks/WM-46/transition, with: {status: blocked, reason: The wording is not final}}

- {by: ines, call: POST /v1/tokens, with: {name: Release bot, role: reader, project: waymark}}
- {by: ines, call: POST /v1/dreams, settled: true}
