//! Projects and their members.

use itertools::Itertools as _;
use scrubjay_core::{ProjectId, Result, Role, UserId, access::Memberships};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    pub id: ProjectId,
    pub restricted: bool,
    /// By name.
    pub members: Vec<(UserId, Role)>,
}

impl Project {
    pub fn role_of(&self, user: &UserId) -> Option<Role> {
        self.members.iter().find(|(member, _)| member == user).map(|&(_, role)| role)
    }
}

/// The condition that `user` may see into the project `p`.
pub(super) fn is_open_to(user: &UserId) -> Sql {
    sql!(
        "(p.restricted = 0 OR EXISTS (\
            SELECT 1 FROM members g WHERE g.tenant = p.tenant AND g.project = p.id AND g.owner = ?))",
        user,
    )
}

impl Reader {
    pub async fn memberships(&mut self, user: &UserId) -> Result<Memberships> {
        let query = sql!(
            "SELECT p.id, g.role FROM projects p \
             LEFT JOIN members g ON g.tenant = p.tenant AND g.project = p.id AND g.owner = ? \
             WHERE p.tenant = ? AND p.restricted = 1",
            user,
            &self.tenant,
        );
        let rows = self.session.fetch(query, |row| Ok((row.next()?, row.next()?))).await?;
        Ok(Memberships(rows.into_iter().collect()))
    }

    /// One that is not stored is open, and has no members.
    pub async fn project(&mut self, id: &ProjectId) -> Result<Project> {
        let fresh = || Project { id: id.clone(), restricted: false, members: Vec::new() };
        Ok(self.select_projects(sql!("AND id = ?", id)).await?.pop().unwrap_or_else(fresh))
    }

    /// By name: those that are open to a user, or else all.
    pub async fn projects(
        &mut self,
        open_to: Option<&UserId>,
        after: Option<&ProjectId>,
        limit: usize,
    ) -> Result<Vec<Project>> {
        let open = open_to.map(|user| sql!("AND ?", is_open_to(user))).unwrap_or_default();
        let after = after.map_or("", ProjectId::as_str);
        self.select_projects(sql!("? AND id > ? ORDER BY id LIMIT ?", open, after, limit)).await
    }

    async fn select_projects(&mut self, rest: Sql) -> Result<Vec<Project>> {
        let tenant = &self.tenant;
        let query = sql!("SELECT id, restricted FROM projects p WHERE tenant = ? ?", tenant, rest);
        let read = |row: &mut Row| Ok((row.next()?, row.next()?));
        let projects: Vec<(ProjectId, bool)> = self.session.fetch(query, read).await?;

        let ids = projects.iter().map(|(id, _)| id.clone()).collect_vec();
        let query = |ids| {
            sql!(
                "SELECT project, owner, role FROM members WHERE tenant = ? AND project IN ? ORDER BY owner",
                tenant,
                ids,
            )
        };
        let read = |row: &mut Row| Ok((row.next::<ProjectId>()?, (row.next()?, row.next()?)));
        let mut members =
            self.session.fetch_by(&ids, query, read).await?.into_iter().into_group_map();
        let project = |(id, restricted)| Project {
            members: members.remove(&id).unwrap_or_default(),
            id,
            restricted,
        };
        Ok(projects.into_iter().map(project).collect())
    }
}

impl Writer {
    pub async fn restrict(&mut self, id: &ProjectId, restricted: bool) -> Result<()> {
        self.register_tenant().await?;
        self.open_projects([id]).await?;
        let statement = sql!(
            "UPDATE projects SET restricted = ? WHERE tenant = ? AND id = ?",
            restricted,
            &self.tenant,
            id,
        );
        self.session.execute(statement).await.map(drop)
    }

    pub async fn set_member(&mut self, id: &ProjectId, user: &UserId, role: Role) -> Result<()> {
        self.register_tenant().await?;
        self.open_projects([id]).await?;
        self.charge(user, 0).await?;
        let statement = sql!(
            "INSERT INTO members (tenant, project, owner, role) VALUES (?, ?, ?, ?) \
             ON CONFLICT (tenant, project, owner) DO UPDATE SET role = excluded.role",
            &self.tenant,
            id,
            user,
            role,
        );
        self.session.execute(statement).await.map(drop)
    }

    pub async fn remove_member(&mut self, id: &ProjectId, user: &UserId) -> Result<()> {
        let statement = sql!(
            "DELETE FROM members WHERE tenant = ? AND project = ? AND owner = ?",
            &self.tenant,
            id,
            user,
        );
        self.session.execute(statement).await.map(drop)
    }

    pub(super) async fn open_projects(
        &mut self,
        ids: impl IntoIterator<Item = &ProjectId>,
    ) -> Result<()> {
        let rows = ids.into_iter().map(|id| sql!("(?, ?)", &self.tenant, id)).collect();
        let statement =
            |rows| sql!("INSERT INTO projects (tenant, id) VALUES ? ON CONFLICT DO NOTHING", rows);
        self.session.insert(rows, statement).await
    }
}
