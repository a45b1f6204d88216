//! The manifests are accepted, and give each role what it needs and no more.

use itertools::{Itertools as _, iproduct};
use serde_json::{Value, json};

use super::namespace::{Namespace, container, elements, name, pod};

#[tokio::test]
#[ignore = "needs a Kubernetes API server"]
async fn each_role_is_served_scaled_and_kept_available() {
    let namespace = Namespace::with("base").await;
    let deployments = namespace.list("deployments").await;
    let roles = deployments.iter().map(name).collect_vec();
    assert_eq!(roles, ["consolidator", "gateway", "graph", "ingest", "search", "tasks"]);
    let selected = |selector: &Value| {
        let chosen = deployments.iter().filter(|deployment| selects(selector, deployment));
        chosen.map(name).join(" ")
    };

    let services = namespace.list("services").await;
    let budgets = namespace.list("poddisruptionbudgets").await;
    for ((role, service), budget) in roles.iter().zip_eq(&services).zip_eq(&budgets) {
        assert_eq!(&selected(&json!({"matchLabels": service["spec"]["selector"]})), role);
        assert_eq!(service["spec"]["clusterIP"] == "None", *role != "gateway", "{role}");
        assert_eq!(&selected(&budget["spec"]["selector"]), role);
    }
    let scalers = namespace.list("horizontalpodautoscalers").await;
    let scaled = scalers.iter().map(|scaler| &scaler["spec"]["scaleTargetRef"]["name"]);
    assert_eq!(scaled.collect_vec(), ["gateway", "graph", "ingest", "search"]);
}

#[tokio::test]
#[ignore = "needs a Kubernetes API server"]
async fn a_stopping_pod_outlasts_cached_dns_answers_and_then_has_time_to_drain() {
    let (dns_cache, drain) = (30, 20);
    let deployments = Namespace::with("base").await.list("deployments").await;
    assert!(!deployments.is_empty());
    for deployment in &deployments {
        let pause = &container(deployment)["lifecycle"]["preStop"]["sleep"]["seconds"];
        let grace = &pod(deployment)["spec"]["terminationGracePeriodSeconds"];
        let (pause, grace) = (pause.as_u64().unwrap(), grace.as_u64().unwrap());
        assert!(pause > dns_cache && grace > pause + drain, "{}", name(deployment));
    }
}

#[tokio::test]
#[ignore = "needs a Kubernetes API server"]
async fn pods_are_restricted_and_read_only_and_only_the_consolidator_has_a_token() {
    let namespace = Namespace::with("trial").await;
    let mut workloads = namespace.list("deployments,statefulsets").await;
    assert_eq!(workloads.len(), 9);
    for workload in &workloads {
        let (name, spec) = (name(workload), &pod(workload)["spec"]);
        assert_eq!(
            container(workload)["securityContext"]["readOnlyRootFilesystem"],
            true,
            "{name}"
        );
        assert_eq!(spec["enableServiceLinks"], false, "{name}");
        assert_eq!(spec["automountServiceAccountToken"], name == "consolidator", "{name}");
    }

    // The silence above means something only if a laxer pod does draw a warning.
    workloads[0]["spec"]["template"]["spec"]["securityContext"]["runAsNonRoot"] = json!(false);
    namespace.apply(&workloads[0].to_string()).await.failed("would violate PodSecurity");
}

#[tokio::test]
#[ignore = "needs a Kubernetes API server"]
async fn each_role_gets_only_the_secrets_that_it_needs() {
    let deployments = Namespace::with("base").await.list("deployments").await;
    let given = deployments.iter().map(|deployment| {
        let variables = elements(&container(deployment)["env"]).iter();
        let keys = variables.filter_map(|found| found["valueFrom"]["secretKeyRef"]["key"].as_str());
        format!("{}: {}", name(deployment), keys.sorted().join(" "))
    });
    let expected = [
        "consolidator: DATABASE_URL INTERNAL_KEY OTHER_INTERNAL_KEY",
        "gateway: INTERNAL_KEY OTHER_INTERNAL_KEY OTHER_TOKEN_SECRET TOKEN_SECRET",
        "graph: BUS_URL DATABASE_URL INTERNAL_KEY OTHER_INTERNAL_KEY",
        "ingest: BUS_URL DATABASE_URL INTERNAL_KEY MIGRATION_URL OTHER_INTERNAL_KEY",
        "search: BUS_URL DATABASE_URL INDEX_KEY INTERNAL_KEY OTHER_INTERNAL_KEY",
        "tasks: DATABASE_URL INTERNAL_KEY OTHER_INTERNAL_KEY",
    ];
    assert_eq!(given.collect_vec(), expected);
}

#[tokio::test]
#[ignore = "needs a Kubernetes API server"]
async fn the_consolidator_may_hold_its_lease_and_nothing_else() {
    let namespace = Namespace::with("base").await;
    for (account, action, expected) in [
        ("consolidator", "get leases/consolidator", "yes"),
        ("consolidator", "create leases/consolidator", "yes"),
        ("consolidator", "update leases/consolidator", "yes"),
        ("consolidator", "delete leases/consolidator", "no"),
        ("consolidator", "update leases/another", "no"),
        ("consolidator", "update leases/consolidator --namespace=default", "no"),
        ("consolidator", "create leases", "no"),
        ("consolidator", "list leases", "no"),
        ("consolidator", "get secrets/scrubjay", "no"),
        ("consolidator", "create pods", "no"),
        ("default", "get leases/consolidator", "no"),
    ] {
        let user = format!("system:serviceaccount:{}:{account}", namespace.name);
        let answer = namespace.kubectl(&format!("auth can-i {action} --as={user}")).await;
        assert_eq!(answer.stdout.trim(), expected, "may {account} {action}? {answer:?}");
    }
}

/// Nothing enforces policies here, so this works out what they allow between the pods.
#[tokio::test]
#[ignore = "needs a Kubernetes API server"]
async fn network_policies_open_only_the_calls_that_are_made() {
    let namespace = Namespace::with("trial").await;
    let workloads = namespace.list("deployments,statefulsets").await;
    let policies = namespace.list("networkpolicies").await;
    let open = workloads.iter().filter_map(|caller| {
        let reached = workloads.iter().filter(|callee| {
            let port = &container(callee)["ports"][0]["containerPort"];
            allows(&policies, caller, ("Egress", "to"), callee, port)
                && allows(&policies, callee, ("Ingress", "from"), caller, port)
        });
        let reached = reached.map(name).join(" ");
        (!reached.is_empty()).then(|| format!("{}: {reached}", name(caller)))
    });
    let expected = [
        "consolidator: ingest search postgres",
        "gateway: consolidator graph ingest search tasks",
        "graph: ingest search postgres rabbitmq",
        "ingest: postgres rabbitmq",
        "search: graph ingest postgres qdrant rabbitmq",
        "tasks: postgres",
    ];
    assert_eq!(open.collect_vec(), expected);

    for (workload, direction) in iproduct!(&workloads, ["Ingress", "Egress"]) {
        let isolated = governing(&policies, workload, direction).next().is_some();
        assert!(isolated, "{} has no {direction} policy", name(workload));
    }
}

fn governing<'a>(
    policies: &'a [Value],
    workload: &Value,
    direction: &str,
) -> impl Iterator<Item = &'a Value> {
    policies.iter().map(|policy| &policy["spec"]).filter(move |spec| {
        selects(&spec["podSelector"], workload)
            && elements(&spec["policyTypes"]).contains(&json!(direction))
    })
}

fn allows(
    policies: &[Value],
    workload: &Value,
    (direction, peers): (&str, &str),
    other: &Value,
    port: &Value,
) -> bool {
    let is_other = |peer: &Value| peer.get("podSelector").is_some_and(|pods| selects(pods, other));
    governing(policies, workload, direction)
        .flat_map(|spec| elements(&spec[direction.to_lowercase()]))
        .any(|rule| {
            any_or_unlimited(&rule["ports"], |open| &open["port"] == port)
                && any_or_unlimited(&rule[peers], is_other)
        })
}

fn any_or_unlimited(list: &Value, matches: impl Fn(&Value) -> bool) -> bool {
    elements(list).is_empty() || elements(list).iter().any(matches)
}

fn selects(selector: &Value, workload: &Value) -> bool {
    let labels = &pod(workload)["metadata"]["labels"];
    let mut exact = selector["matchLabels"].as_object().into_iter().flatten();
    exact.all(|(key, value)| &labels[key] == value)
        && elements(&selector["matchExpressions"]).iter().all(|expression| {
            assert_eq!(expression["operator"], "In");
            elements(&expression["values"]).contains(&labels[expression["key"].as_str().unwrap()])
        })
}
