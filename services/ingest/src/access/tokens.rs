//! Recording and revoking tokens. Only the gateway holds the secret, so it signs what is recorded here.
//!
//! Nobody is issued a token for another user, or an admin could read what is private.

use std::time::Duration;

use scrubjay_core::{Error, ErrorKind, Principal, Result, Role, TokenId, limits, page::Page, time};
use scrubjay_proto::{
    convert::{Enumeration as _, read_optional, timestamp},
    v1::{
        IssueTokenRequest, IssuedToken, ListTokensRequest, ListTokensResponse, RevokeTokenRequest,
        Token,
    },
};
use scrubjay_store::{Durability, TokenRecord};

use super::text;
use crate::Ingest;

const USUAL_DAYS: usize = 30;
const MOST_DAYS: usize = 3_650;
const MOST_LIVE_TOKENS: usize = 200;

impl Ingest {
    pub(super) async fn record_token(
        &self,
        caller: Principal,
        request: IssueTokenRequest,
    ) -> Result<IssuedToken> {
        let parent = caller.token.clone().ok_or_else(cannot_issue)?;
        let role = Role::read("role", request.role)?.unwrap_or(caller.role.min(Role::Writer));
        caller.require(role)?;
        limits::check_label("name", &request.name)?;
        let days = limits::count_or("days", request.days, USUAL_DAYS, MOST_DAYS)?;
        let now = time::now();
        let record = TokenRecord {
            id: parent.behind_link().unwrap_or_else(TokenId::generate),
            user: Some(caller.user.clone()),
            name: request.name,
            role: Some(role),
            project: read_optional("project", &request.project)?,
            parent: Some(parent.clone()),
            created_at: now,
            expires_at: Some(now + Duration::from_hours(24 * days as u64)),
            revoked_at: None,
        };
        let mut writer = self.store.write_as(&caller, Durability::Synced).await?;
        let presented = writer.token(&parent).await?;
        // The gateway's word on a token is up to a second old, and a token made now would outlast it.
        if presented.as_ref().is_some_and(|record| record.revoked_at.is_some()) {
            return Err(Error::token_revoked());
        }
        // With no chains, revoking a token reaches all that came from it in one step.
        let came_by_link =
            presented.and_then(|record| record.parent).is_some_and(|id| id.is_link());
        if parent.is_issued() && !came_by_link {
            return Err(cannot_issue());
        }
        if parent.is_link() && writer.token(&record.id).await?.is_some() {
            let message = "the sign-in link has been used already";
            return Err(Error::new(ErrorKind::Unauthenticated, message).because("link_used"));
        }
        let live = writer.count_live_tokens(&caller.user, now).await?;
        limits::check("the user", live + 1, MOST_LIVE_TOKENS, "live tokens")?;
        writer.insert_token(&record).await?;
        writer.touch("token", [&record.id]);
        _ = writer.commit().await?;
        Ok(IssuedToken { record: Some(to_wire(record)), ..IssuedToken::default() })
    }

    pub(super) async fn tokens(
        &self,
        caller: Principal,
        request: ListTokensRequest,
    ) -> Result<ListTokensResponse> {
        let page = Page::new(request.page_size, &request.page_token, &"tokens")?;
        let user = Some(&caller.user).filter(|_| caller.role < Role::Admin);
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut records = reader.tokens(user, page.after.as_ref(), page.fetch_size()).await?;
        let key = |record: &TokenRecord| (record.created_at, record.id.clone());
        let next_page_token = page.cut(&mut records, key, |record| record.name.len())?;
        Ok(ListTokensResponse {
            tokens: records.into_iter().map(to_wire).collect(),
            next_page_token,
        })
    }

    /// Any token may revoke itself. It takes a full one to revoke its user's others.
    pub(super) async fn revoke(
        &self,
        caller: Principal,
        request: RevokeTokenRequest,
    ) -> Result<Token> {
        let (id, now) = (request.id.parse::<TokenId>()?, time::now());
        let is_presented = caller.token.as_ref() == Some(&id);
        let mut writer = self.store.write_as(&caller, Durability::Synced).await?;
        let known = writer.token(&id).await?;
        let is_own =
            known.as_ref().is_some_and(|record| record.user.as_ref() == Some(&caller.user));
        let is_full = caller.project.is_none()
            && (caller.role > Role::Reader
                || !caller.token.as_ref().is_some_and(TokenId::is_issued));
        let may = is_presented || (is_full && (is_own || caller.role == Role::Admin));
        if !may || (known.is_none() && !id.is_derived()) {
            return Err(Error::new(ErrorKind::NotFound, format!("no token has the id {id}")));
        }
        let record = known.clone().unwrap_or_else(|| TokenRecord {
            id: id.clone(),
            user: is_presented.then(|| caller.user.clone()),
            name: String::new(),
            role: None,
            project: None,
            parent: None,
            created_at: now,
            expires_at: None,
            revoked_at: None,
        });
        if known.is_none() {
            writer.insert_token(&record).await?;
        }
        let revoked = writer.revoke_token(&id, now).await?;
        writer.touch("token", revoked);
        _ = writer.commit().await?;
        Ok(to_wire(TokenRecord { revoked_at: record.revoked_at.or(Some(now)), ..record }))
    }
}

fn cannot_issue() -> Error {
    let message = "only a token from the operator or the identity provider can issue others";
    Error::new(ErrorKind::PermissionDenied, message).because("cannot_issue")
}

fn to_wire(record: TokenRecord) -> Token {
    Token {
        id: record.id.to_string(),
        user: text(record.user),
        name: record.name,
        role: record.role.map_or(0, Role::to_wire),
        project: text(record.project),
        created_at: Some(timestamp(record.created_at)),
        expires_at: record.expires_at.map(timestamp),
        revoked_at: record.revoked_at.map(timestamp),
    }
}
