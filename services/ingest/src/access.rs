//! Who may do what: projects, users and tokens, and the audit log.

mod audit;
mod hand_over;
mod projects;
mod tokens;
mod users;

use scrubjay_proto::v1::{self, access_service_server::AccessServiceServer};
use scrubjay_runtime::{admission, rpcs};
use tonic::service::Routes;

use crate::Ingest;

pub(crate) fn serve(routes: Routes, ingest: Ingest) -> Routes {
    admission::serve(routes, ingest.store.clone()).add_service(AccessServiceServer::new(ingest))
}

rpcs! {
    impl v1::access_service_server::AccessService for Ingest {
        get_caller(GetCallerRequest) -> Caller = describe_caller;
        list_projects(ListProjectsRequest) -> ListProjectsResponse = projects;
        update_project(UpdateProjectRequest) -> Project = restrict;
        set_member(SetMemberRequest) -> Project = enrol;
        remove_member(RemoveMemberRequest) -> Project = dismiss;
        list_users(ListUsersRequest) -> ListUsersResponse = users;
        update_user(UpdateUserRequest) -> User = rule_on_user;
        hand_over(HandOverRequest) -> HandOverResponse = settle_estate;
        issue_token(IssueTokenRequest) -> IssuedToken = record_token;
        list_tokens(ListTokensRequest) -> ListTokensResponse = tokens;
        revoke_token(RevokeTokenRequest) -> Token = revoke;
        list_audit_entries(ListAuditEntriesRequest) -> ListAuditEntriesResponse = audit;
    }
}

fn text(name: Option<impl ToString>) -> String {
    name.map(|name| name.to_string()).unwrap_or_default()
}
