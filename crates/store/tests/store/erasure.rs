//! Every table of the schema is accounted for by an erasure.

use std::collections::BTreeSet;

use scrubjay_core::{TenantId, UserId};
use scrubjay_store::{
    Schema,
    erasure::{Subject, WITH_MEMORY},
};

/// They hold no text. A tenant stays listed so that its audit log is pruned and backed up.
const KEPT: [&str; 3] = ["audit", "settings", "tenants"];
/// They hold nothing of any one user's.
const TENANTS_OWN: [&str; 2] = ["model_usage", "projects"];

#[tokio::test]
async fn every_table_has_a_rule_for_a_user_and_for_a_tenant() {
    let schema = Schema::at(Schema::LATEST).await.unwrap();
    let tables = BTreeSet::from_iter(schema.tables.iter().map(|table| table.name.as_str()));
    for (subject, spared) in
        [(Subject::User(UserId::local()), &TENANTS_OWN[..]), (Subject::Tenant, &[])]
    {
        let ruled = subject.rules(&TenantId::default()).into_iter().map(|rule| rule.table);
        let known = ruled.chain(WITH_MEMORY.map(|(table, _)| table)).chain(KEPT);
        assert_eq!(tables, known.chain(spared.iter().copied()).collect(), "{subject:?}");
    }
}
