//! A caller who has been let in, and the users that they may act for.

use std::sync::Arc;

use async_trait::async_trait;
use scrubjay_core::{Error, Principal, ProjectId, Result, TenantId, UserId};
use scrubjay_proto::{reply, v1::GetStatusRequest};
use scrubjay_runtime::Clients;
pub use scrubjay_topics::Scope as TopicScope;
use tokio::sync::OnceCell;

#[derive(Clone)]
pub struct Caller {
    /// The services as the caller reaches them when a request names no user.
    pub(crate) clients: Clients,
    pub(crate) workspace: Option<Arc<dyn Workspace>>,
    standing: Arc<Standing>,
}

/// The folders of topic files on a caller's own machine, which only a server on stdio can reach.
#[async_trait]
pub trait Workspace: Send + Sync {
    fn project(&self) -> &ProjectId;
    /// The name of the workspace's own folder.
    fn label(&self) -> &str;
    /// The path of a folder of topics, whether or not it exists.
    fn root(&self, scope: TopicScope) -> String;
    /// Brings each folder that exists and its topics into step.
    async fn sync(&self) -> Result<()>;
    /// Makes a folder and its index, unless they exist.
    async fn create(&self, scope: TopicScope) -> Result<()>;
}

enum Standing {
    /// Bound to a token's user. Over stdio, only the server can say who that is.
    Token(OnceCell<UserId>),
    /// Free to name any user of the default tenant.
    Trusted { default_user: UserId, is_local: bool, clients_of: ClientsOf },
}

type ClientsOf = Box<dyn Fn(Principal) -> Result<Clients> + Send + Sync>;

impl Caller {
    pub fn with_token(clients: Clients, user: Option<UserId>) -> Self {
        Self::new(clients, Standing::Token(OnceCell::new_with(user)))
    }

    /// The local user, whom a profile's clients know as `alias`.
    pub fn local(clients: Clients, alias: UserId, clients_of: ClientsOf) -> Self {
        let standing = Standing::Trusted { default_user: alias, is_local: true, clients_of };
        Self::new(clients, standing)
    }

    pub(crate) fn with_key(default_user: UserId, clients_of: ClientsOf) -> Result<Self> {
        let clients = clients_of(writer(&default_user))?;
        let standing = Standing::Trusted { default_user, is_local: false, clients_of };
        Ok(Self::new(clients, standing))
    }

    #[must_use]
    pub fn in_workspace(self, workspace: Arc<dyn Workspace>) -> Self {
        Self { workspace: Some(workspace), ..self }
    }

    /// Whether the caller is one user, and not free to name any.
    pub(crate) fn is_bound(&self) -> bool {
        matches!(*self.standing, Standing::Token(_))
    }

    fn new(clients: Clients, standing: Standing) -> Self {
        Self { clients, workspace: None, standing: Arc::new(standing) }
    }

    /// Acts for the user that a request names, if the caller may.
    pub(crate) async fn act_for(self, named: Option<UserId>) -> Result<Actor> {
        let Self { clients, standing, .. } = self;
        match &*standing {
            Standing::Token(user) => {
                let user = user.get_or_try_init(|| ask_who(&clients)).await?.clone();
                if let Some(named) = named.filter(|named| *named != user) {
                    let message = format!("user_id {named} does not match the token's, {user}");
                    return Err(Error::invalid(message).because("user_mismatch"));
                }
                Ok(Actor { clients, user, local_alias: None })
            }
            Standing::Trusted { default_user, is_local, clients_of } => {
                let user = named.unwrap_or_else(|| default_user.clone());
                let clients =
                    if user == *default_user { clients } else { clients_of(writer(&user))? };
                Ok(Actor { clients, user, local_alias: is_local.then(|| default_user.clone()) })
            }
        }
    }
}

fn writer(user: &UserId) -> Principal {
    Principal::on_behalf_of(&TenantId::default(), user)
}

async fn ask_who(clients: &Clients) -> Result<UserId> {
    reply(clients.search().get_status(GetStatusRequest {}).await)?.user.parse()
}

/// The user that one request acts for.
pub(crate) struct Actor {
    pub(crate) clients: Clients,
    /// As the client knows them.
    pub(crate) user: UserId,
    local_alias: Option<UserId>,
}

impl Actor {
    /// The name by which the client knows a memory's owner.
    pub(crate) fn name_of<'name>(&'name self, owner: &'name str) -> &'name str {
        let alias = self.local_alias.as_ref().filter(|_| owner == UserId::local().as_str());
        alias.map_or(owner, UserId::as_str)
    }

    pub(crate) fn is(&self, owner: &str) -> bool {
        self.name_of(owner) == self.name_of(self.user.as_str())
    }
}
