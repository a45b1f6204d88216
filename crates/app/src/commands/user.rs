//! `scrubjay user` and `scrubjay whoami`.

use anyhow::Result;
use bytesize::ByteSize;
use scrubjay_core::{ProjectId, Role, UserId};
use scrubjay_proto::{
    convert::Enumeration as _,
    reply,
    v1::{
        self, Caller, GetCallerRequest, HandOverRequest, ListUsersRequest, UpdateUserRequest, User,
    },
};

use super::{
    fields::{or_empty, role},
    pages::{Paging, pages},
};
use crate::{connection::ClientArgs, output::Format, render};

pages!(ListUsersResponse.users);

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the tenant's users, and how much each keeps
    List {
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Refuse every token of a user's
    Suspend(One),
    /// Accept a suspended user's tokens again
    Reinstate(One),
    /// Set the most that any token of a user's may do
    Cap {
        #[command(flatten)]
        one: One,
        /// `admin` lifts the cap
        #[arg(value_parser = role())]
        role: Role,
    },
    /// Archive a suspended user's shared memories, or give them to another user
    HandOver {
        #[command(flatten)]
        one: One,
        /// Their new owner
        #[arg(long, value_name = "USER", required_unless_present = "archive")]
        to: Option<UserId>,
        /// Archive them instead
        #[arg(long, conflicts_with = "to")]
        archive: bool,
        /// Only this project's
        #[arg(long, short)]
        project: Option<ProjectId>,
    },
}

#[derive(clap::Args)]
pub(crate) struct One {
    /// The user
    name: UserId,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct Common {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(command: Command) -> Result<()> {
    match command {
        Command::List { paging, client } => {
            let mut access = client.connect().await?.access();
            let fetch = async |page_size, page_token| {
                access.list_users(ListUsersRequest { page_size, page_token }).await
            };
            paging.print(fetch, |page| render::lines(&page.users, line, "No users.")).await
        }
        Command::Suspend(one) => update(one, Some(true), None).await,
        Command::Reinstate(one) => update(one, Some(false), None).await,
        Command::Cap { one, role } => update(one, None, Some(role)).await,
        Command::HandOver { one: One { name, common }, to, archive, project } => {
            let (to, project) = (or_empty(to), or_empty(project));
            let deed = if archive { "archived".to_owned() } else { format!("given to {to}") };
            let request = HandOverRequest { name: name.to_string(), to, archive, project };
            let done = reply(common.client.connect().await?.access().hand_over(request).await)?;
            common
                .format
                .print(&done, |done| format!("{} {deed}.", render::memory_count(done.memories)))
        }
    }
}

pub(crate) async fn whoami(Common { format, client }: Common) -> Result<()> {
    let caller = reply(client.connect().await?.access().get_caller(GetCallerRequest {}).await)?;
    format.print(&caller, |caller: &Caller| {
        let quota = (caller.quota_bytes > 0).then(|| format!(" of {}", size(caller.quota_bytes)));
        let mut rows = vec![
            ("user", caller.user.clone()),
            ("tenant", caller.tenant.clone()),
            ("role", render::word(caller.role())),
            ("limited to", caller.project.clone()),
            ("token id", caller.token_id.clone()),
            ("stored", size(caller.stored_bytes) + &quota.unwrap_or_default()),
        ];
        rows.retain(|(_, value)| !value.is_empty());
        render::table(&rows)
    })
}

async fn update(
    One { name, common }: One,
    suspended: Option<bool>,
    cap: Option<Role>,
) -> Result<()> {
    let request = UpdateUserRequest {
        name: name.to_string(),
        suspended,
        highest_role: cap.map_or(0, Role::to_wire),
    };
    common
        .format
        .print(&reply(common.client.connect().await?.access().update_user(request).await)?, line)
}

fn line(user: &User) -> String {
    let standing = match user.highest_role() {
        _ if user.suspended => "  suspended".to_owned(),
        v1::Role::Admin => String::new(),
        cap => format!("  at most a {}", render::word(cap)),
    };
    format!("{}  {}{standing}", user.name, size(user.stored_bytes))
}

fn size(bytes: i64) -> String {
    ByteSize(bytes.unsigned_abs()).display().si().to_string()
}
