//! Well-known tools that do the same job. "Moved to Postgres" ends MySQL, and leaves Jenkins alone.

use std::sync::LazyLock;

use foldhash::HashMap;

/// An underscore joins the two words of one name.
const FAMILIES: &[&str] = &[
    "jenkins buildkite circleci travis teamcity bamboo drone woodpecker concourse \
     github_actions gitlab_ci",
    "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cassandra cockroachdb \
     oracle",
    "redis memcached valkey",
    "kafka rabbitmq nats pulsar sqs activemq",
    "aws gcp azure heroku netlify vercel hetzner digitalocean linode fly.io google_cloud",
    "rust go golang python ruby java kotlin scala swift typescript javascript php elixir c# c++ \
     perl",
    "react vue svelte angular ember",
    "webpack vite rollup esbuild parcel",
    "npm yarn pnpm bun",
    "pip poetry pipenv uv conda",
    "vim neovim emacs vscode helix zed sublime intellij vs_code",
    "jira linear trello asana youtrack",
    "slack discord mattermost zulip",
    "nginx caddy traefik haproxy envoy",
    "github gitlab bitbucket gitea",
    "debian ubuntu fedora alpine centos nixos",
    "jest vitest mocha",
    "confluence notion",
    "elasticsearch opensearch solr meilisearch typesense algolia",
];

static MEMBERS: LazyLock<HashMap<(&str, Option<&str>), usize>> = LazyLock::new(|| {
    let members = |(family, names): (usize, &&'static str)| {
        names.split(' ').map(move |name| (words(name), family))
    };
    FAMILIES.iter().enumerate().flat_map(members).collect()
});

/// The family of a word in lower case, alone or with the word after it.
pub(crate) fn family(word: &str, next: Option<&str>) -> Option<usize> {
    let as_pair = next.and_then(|next| MEMBERS.get(&(word, Some(next))));
    as_pair.or_else(|| MEMBERS.get(&words(word))).copied()
}

fn words(name: &str) -> (&str, Option<&str>) {
    name.split_once('_').map_or((name, None), |(first, second)| (first, Some(second)))
}
