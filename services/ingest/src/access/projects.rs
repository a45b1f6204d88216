//! Projects and their members.

use scrubjay_core::{
    Error, ErrorKind, Principal, ProjectId, Result, Role, UserId, limits, page::Page,
};
use scrubjay_proto::{
    convert::Enumeration as _,
    v1::{
        self, ListProjectsRequest, ListProjectsResponse, Member, RemoveMemberRequest,
        SetMemberRequest, UpdateProjectRequest,
    },
};
use scrubjay_store::{Durability, Project, Writer};

use crate::Ingest;

const MOST_MEMBERS: usize = 1_000;

impl Ingest {
    pub(super) async fn projects(
        &self,
        caller: Principal,
        request: ListProjectsRequest,
    ) -> Result<ListProjectsResponse> {
        let page = Page::new(request.page_size, &request.page_token, &"projects")?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut projects = match &caller.project {
            Some(own) => vec![reader.project(own).await?],
            None => {
                let open_to = Some(&caller.user).filter(|_| caller.role < Role::Admin);
                reader.projects(open_to, page.after.as_ref(), page.fetch_size()).await?
            }
        };
        projects.retain(|project| is_shown(project, &caller));
        let bytes = |project: &Project| project.members.len() * limits::NAME_CHARS;
        let next_page_token = page.cut(&mut projects, |project| project.id.clone(), bytes)?;
        Ok(ListProjectsResponse {
            projects: projects.into_iter().map(to_wire).collect(),
            next_page_token,
        })
    }

    pub(super) async fn restrict(
        &self,
        caller: Principal,
        request: UpdateProjectRequest,
    ) -> Result<v1::Project> {
        let restricted =
            request.restricted.ok_or_else(|| Error::invalid("restricted is required"))?;
        let (mut writer, project) = self.manage(&caller, &request.name).await?;
        writer.restrict(&project.id, restricted).await?;
        writer.touch("restricted", [restricted]);
        commit(writer, &project.id).await
    }

    pub(super) async fn enrol(
        &self,
        caller: Principal,
        request: SetMemberRequest,
    ) -> Result<v1::Project> {
        let user: UserId = request.user.parse()?;
        let role = Role::read("role", request.role)?.unwrap_or_default();
        let (mut writer, project) = self.manage(&caller, &request.name).await?;
        let count = project.members.len() + usize::from(project.role_of(&user).is_none());
        limits::check("the project", count, MOST_MEMBERS, "members")?;
        writer.set_member(&project.id, &user, role).await?;
        writer.touch("user", [user]);
        writer.touch("role", [role]);
        commit(writer, &project.id).await
    }

    pub(super) async fn dismiss(
        &self,
        caller: Principal,
        request: RemoveMemberRequest,
    ) -> Result<v1::Project> {
        let user: UserId = request.user.parse()?;
        let (mut writer, project) = self.manage(&caller, &request.name).await?;
        if project.role_of(&user).is_none() {
            let message = format!("{user} is not a member of the project {}", project.id);
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        writer.remove_member(&project.id, &user).await?;
        writer.touch("user", [user]);
        commit(writer, &project.id).await
    }

    /// Begins a transaction for an admin of the tenant or of the project.
    async fn manage(&self, caller: &Principal, name: &str) -> Result<(Writer, Project)> {
        caller.require(Role::Writer)?;
        let id = name.parse()?;
        let mut writer = self.store.write_as(caller, Durability::Synced).await?;
        let project = writer.project(&id).await?;
        if caller.role < Role::Admin && project.role_of(&caller.user) != Some(Role::Admin) {
            let message = format!("this needs an admin of the tenant, or of the project {id}");
            return Err(Error::new(ErrorKind::PermissionDenied, message).because("role_required"));
        }
        writer.touch("project", [id]);
        Ok((writer, project))
    }
}

fn is_shown(project: &Project, caller: &Principal) -> bool {
    !project.restricted || caller.role == Role::Admin || project.role_of(&caller.user).is_some()
}

async fn commit(mut writer: Writer, id: &ProjectId) -> Result<v1::Project> {
    let project = writer.project(id).await?;
    writer.commit().await.map(|_| to_wire(project))
}

fn to_wire(Project { id, restricted, members }: Project) -> v1::Project {
    let member =
        |(user, role): (UserId, Role)| Member { user: user.to_string(), role: role.to_wire() };
    v1::Project {
        name: id.to_string(),
        restricted,
        members: members.into_iter().map(member).collect(),
    }
}
