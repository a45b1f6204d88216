//! `scrubjay project`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::{ProjectId, Role, UserId};
use scrubjay_proto::{
    convert::Enumeration as _,
    reply,
    v1::{
        ListProjectsRequest, Project, RemoveMemberRequest, SetMemberRequest, UpdateProjectRequest,
    },
};

use super::{
    fields::role,
    pages::{Paging, pages},
};
use crate::{
    connection::ClientArgs,
    output::{self, Format},
    render,
};

pages!(ListProjectsResponse.projects);

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List projects and their members
    List {
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Hide a project from all but its members
    Restrict(One),
    /// Open a project to the whole tenant
    Open(One),
    /// Add a member, or change their role
    Add {
        #[command(flatten)]
        one: One,
        /// Who
        user: UserId,
        /// What they may do in the project
        #[arg(long, default_value_t, value_parser = role())]
        role: Role,
    },
    /// Take a member out
    Remove {
        #[command(flatten)]
        one: One,
        /// Who
        user: UserId,
    },
}

#[derive(clap::Args)]
pub(crate) struct One {
    /// The project
    name: ProjectId,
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
                access.list_projects(ListProjectsRequest { page_size, page_token }).await
            };
            paging.print(fetch, |page| render::lines(&page.projects, line, "No projects.")).await
        }
        Command::Restrict(one) => restrict(one, true).await,
        Command::Open(one) => restrict(one, false).await,
        Command::Add { one: One { name, format, client }, user, role } => {
            let request = SetMemberRequest {
                name: name.to_string(),
                user: user.to_string(),
                role: role.to_wire(),
            };
            let project = reply(client.connect().await?.access().set_member(request).await)?;
            if !project.restricted {
                output::note(format_args!(
                    "Members count only after `scrubjay project restrict {name}`."
                ));
            }
            format.print(&project, line)
        }
        Command::Remove { one: One { name, format, client }, user } => {
            let request = RemoveMemberRequest { name: name.to_string(), user: user.to_string() };
            format
                .print(&reply(client.connect().await?.access().remove_member(request).await)?, line)
        }
    }
}

async fn restrict(One { name, format, client }: One, restricted: bool) -> Result<()> {
    let request = UpdateProjectRequest { name: name.to_string(), restricted: Some(restricted) };
    format.print(&reply(client.connect().await?.access().update_project(request).await)?, line)
}

fn line(Project { name, restricted, members }: &Project) -> String {
    let members =
        members.iter().map(|member| format!("{} ({})", member.user, render::word(member.role())));
    let standing = if *restricted { "restricted" } else { "open" };
    format!("{name}  {standing}  {}", members.format(", ")).trim_end().to_owned()
}
