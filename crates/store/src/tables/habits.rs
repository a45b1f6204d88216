//! Each user's time zone and deny rules.

use scrubjay_core::{Result, UserId, activity::Habits};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{json, sql},
};

impl Reader {
    pub async fn habits(&mut self, user: &UserId) -> Result<Habits> {
        let query =
            sql!("SELECT body FROM habits WHERE tenant = ? AND owner = ?", &self.tenant, user);
        Ok(self.session.fetch(query, Row::next).await?.pop().unwrap_or_default())
    }
}

impl Writer {
    pub async fn set_habits(&mut self, user: &UserId, habits: &Habits) -> Result<()> {
        self.register_tenant().await?;
        let statement = sql!(
            "INSERT INTO habits (tenant, owner, body) VALUES (?, ?, ?) \
             ON CONFLICT (tenant, owner) DO UPDATE SET body = excluded.body",
            &self.tenant,
            user,
            json(habits)?,
        );
        self.session.execute(statement).await.map(drop)
    }
}
