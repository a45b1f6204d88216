//! `scrubjay token`.

use std::io;

use anyhow::{Result, ensure};
use itertools::Itertools as _;
use jiff::SignedDuration;
use scrubjay_core::{Principal, ProjectId, Role, TenantId, TokenId, UserId, time, token::Signer};
use scrubjay_proto::{
    convert::Enumeration as _,
    reply,
    v1::{IssueTokenRequest, ListTokensRequest, RevokeTokenRequest, Token},
};

use super::{
    fields::{or_empty, positive, role},
    pages::{Paging, pages},
};
use crate::{
    connection::ClientArgs,
    data_folder::DataArgs,
    input,
    output::{self, Format},
    render,
    secrets::secret_in,
};

pages!(ListTokensResponse.tokens);

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print a token for any user, signed with the server's secret
    Issue(IssueArgs),
    /// Have the server issue you a token, with your rights or fewer
    Create(CreateArgs),
    /// List the tokens that the server has issued or revoked
    List {
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Revoke a token, and those that it issued
    Revoke {
        /// The token or its id; `-` reads it from standard input
        #[arg(allow_hyphen_values = true, id = "revoked", value_name = "TOKEN")]
        token: String,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
}

#[derive(clap::Args)]
pub(crate) struct CreateArgs {
    /// What it is for
    name: String,
    /// What it may do [default: writer, or reader for a reader]
    #[arg(long, value_parser = role())]
    role: Option<Role>,
    /// Limit it to this project
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Days until it expires
    #[arg(long, short, value_name = "N", default_value_t = 30, value_parser = positive())]
    days: i32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Args)]
pub(crate) struct IssueArgs {
    /// Whom the token stands for
    #[arg(long, short)]
    user: UserId,
    /// The user's organisation
    #[arg(long, default_value_t)]
    tenant: TenantId,
    /// What the user may do
    #[arg(long, default_value_t, value_parser = role())]
    role: Role,
    /// Limit it to this project
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Days until it expires; 0 for never
    #[arg(long, short, value_name = "N", default_value_t = 30, allow_negative_numbers = true)]
    days: u32,
    /// Sign with the secret in this variable [default: SCRUBJAY_SECRET, or else the data folder's]
    #[arg(long, value_name = "NAME")]
    secret_env: Option<String>,
    /// Sign with this secret, which other users of the machine may see in its process list
    #[arg(long, allow_hyphen_values = true)]
    secret: Option<String>,
    #[command(flatten)]
    data: DataArgs,
}

pub(crate) async fn run(command: Command) -> Result<()> {
    match command {
        Command::Issue(args) => issue(args),
        Command::Create(CreateArgs { name, role, project, days, format, client }) => {
            let (role, project) = (role.map_or(0, Role::to_wire), or_empty(project));
            let request = IssueTokenRequest { name, role, project, days };
            let issued = reply(client.connect().await?.access().issue_token(request).await)?;
            format.print(&issued, |issued| issued.token.clone())
        }
        Command::List { paging, client } => {
            let mut access = client.connect().await?.access();
            let fetch = async |page_size, page_token| {
                access.list_tokens(ListTokensRequest { page_size, page_token }).await
            };
            paging.print(fetch, |page| render::lines(&page.tokens, line, "No tokens.")).await
        }
        Command::Revoke { token, format, client } => {
            let token = if token == "-" { io::read_to_string(io::stdin())? } else { token };
            let request = RevokeTokenRequest { id: TokenId::named_by(&token)?.to_string() };
            format
                .print(&reply(client.connect().await?.access().revoke_token(request).await)?, line)
        }
    }
}

fn line(token: &Token) -> String {
    let dated = |label, time| Some(format!("{label} {}", render::day(time)?));
    let parts = [
        Some(token.id.clone()),
        Some(token.user.clone()),
        (token.role != 0).then(|| render::word(token.role())),
        (!token.project.is_empty()).then(|| format!("project {}", token.project)),
        dated("revoked", token.revoked_at).or_else(|| dated("expires", token.expires_at)),
        Some(token.name.clone()),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).join("  ")
}

fn issue(args: IssueArgs) -> Result<()> {
    let secret = match (args.secret, args.secret_env) {
        (Some(secret), _) => secret,
        (None, Some(variable)) => {
            secret_in(&variable)?.ok_or_else(|| input::invalid(format!("{variable} is not set")))?
        }
        (None, None) => args.data.secret()?,
    };
    ensure!(!secret.trim().is_empty(), input::invalid("the secret is empty"));
    let lifetime = SignedDuration::from_hours(24 * i64::from(args.days));
    let expires_at = (args.days > 0).then(|| time::now().checked_add(lifetime)).transpose();
    let expires_at =
        expires_at.map_err(|_| input::invalid("--days is too many: use 0 for never"))?;
    let principal =
        Principal { project: args.project, ..Principal::new(args.tenant, args.user, args.role) };
    output::text(Signer::new(&secret)?.issue(&principal, expires_at))
}
