//! Users, as they and their admins see them.

use scrubjay_core::{Error, Principal, Result, Role, UserId, page::Page};
use scrubjay_proto::{
    convert::Enumeration as _,
    v1::{Caller, GetCallerRequest, ListUsersRequest, ListUsersResponse, UpdateUserRequest, User},
};
use scrubjay_store::{Account, Durability};

use super::text;
use crate::Ingest;

impl Ingest {
    pub(super) async fn describe_caller(
        &self,
        caller: Principal,
        _: GetCallerRequest,
    ) -> Result<Caller> {
        let mut reader = self.store.read(&caller.tenant).await?;
        Ok(Caller {
            stored_bytes: size(reader.account(&caller.user).await?.bytes),
            quota_bytes: reader.quotas.user.map_or(0, size),
            user: caller.user.to_string(),
            tenant: caller.tenant.to_string(),
            role: caller.role.to_wire(),
            project: text(caller.project),
            token_id: text(caller.token),
        })
    }

    pub(super) async fn users(
        &self,
        caller: Principal,
        request: ListUsersRequest,
    ) -> Result<ListUsersResponse> {
        caller.require(Role::Admin)?;
        let page = Page::new(request.page_size, &request.page_token, &"users")?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut accounts = reader.accounts(page.after.as_ref(), page.fetch_size()).await?;
        Ok(ListUsersResponse {
            next_page_token: page.cut(
                &mut accounts,
                |each| each.user.clone(),
                |_| size_of::<User>(),
            )?,
            users: accounts.into_iter().map(to_wire).collect(),
            stored_bytes: size(reader.tenant_bytes().await?),
            quota_bytes: reader.quotas.tenant.map_or(0, size),
        })
    }

    pub(super) async fn rule_on_user(
        &self,
        caller: Principal,
        request: UpdateUserRequest,
    ) -> Result<User> {
        caller.require(Role::Admin)?;
        let user: UserId = request.name.parse()?;
        let highest_role = Role::read("highest_role", request.highest_role)?;
        if user == caller.user {
            return Err(Error::invalid("you would lock yourself out: ask another admin"));
        }
        if request.suspended.is_none() && highest_role.is_none() {
            return Err(Error::invalid("give suspended or highest_role"));
        }
        let mut writer = self.store.write_as(&caller, Durability::Synced).await?;
        let mut account = writer.account(&user).await?;
        account.suspended = request.suspended.unwrap_or(account.suspended);
        account.highest_role = highest_role.unwrap_or(account.highest_role);
        writer.save_account(&account).await?;
        writer.touch("user", [user]);
        writer.touch("suspended", request.suspended);
        writer.touch("role", highest_role);
        writer.commit().await.map(|_| to_wire(account))
    }
}

fn to_wire(Account { user, suspended, highest_role, bytes }: Account) -> User {
    User {
        name: user.to_string(),
        suspended,
        highest_role: highest_role.to_wire(),
        stored_bytes: size(bytes),
    }
}

fn size(bytes: usize) -> i64 {
    bytes.try_into().unwrap_or(i64::MAX)
}
