//! The people who use a deployment.

use scrubjay_core::{Principal, Role, token::Signer};

use super::{Deployment, SECRET, Service, User};

impl Deployment {
    pub(crate) fn user(&self, tenant: &str, name: &str) -> User {
        self.user_in_role(tenant, name, Role::Writer)
    }

    pub(crate) fn user_in_role(&self, tenant: &str, name: &str, role: Role) -> User {
        let (tenant, user) = (tenant.parse().unwrap(), name.parse().unwrap());
        self.holder_of(&Principal::new(tenant, user, role))
    }

    /// A writer whose token reaches one project.
    pub(crate) fn user_limited_to(&self, tenant: &str, name: &str, project: &str) -> User {
        let writer = Principal::on_behalf_of(&tenant.parse().unwrap(), &name.parse().unwrap());
        self.holder_of(&Principal { project: Some(project.parse().unwrap()), ..writer })
    }

    fn holder_of(&self, principal: &Principal) -> User {
        self.caller(Some(&Signer::new(SECRET).unwrap().issue(principal, None)))
    }

    pub(crate) fn user_at_each_gateway(&self, tenant: &str, name: &str) -> Vec<User> {
        let user = self.user(tenant, name);
        self.each(Service::Gateway).into_iter().map(|id| user.at(self[id].url())).collect()
    }

    /// Whoever presents this token, good or bad.
    pub(crate) fn caller(&self, token: Option<&str>) -> User {
        User::new(self.url(), token, self.scratch().join("client"))
    }
}

/// A deployment and its usual user, Ilse of the tenant `heron`.
pub(crate) async fn one_user() -> (Deployment, User) {
    with_ilse(Deployment::stopped().await).await
}

/// Starts this deployment in place of the chosen one.
pub(crate) async fn with_ilse(deployment: Deployment) -> (Deployment, User) {
    let deployment = deployment.started().await;
    let ilse = deployment.user("heron", "ilse");
    (deployment, ilse)
}

/// A deployment, Ilse and her teammate Bram.
pub(crate) async fn teammates() -> (Deployment, User, User) {
    let (deployment, ilse) = one_user().await;
    let bram = deployment.user("heron", "bram");
    (deployment, ilse, bram)
}
