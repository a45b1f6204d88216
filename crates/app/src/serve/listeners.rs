//! The profiles' listeners: a port for each `--profile`, beside the main one.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use scrubjay_gateway::{Gateway, Guests, KeyRule, Profile, SharedKey};

use super::{Process, port::Port, settings::Args};
use crate::{
    data_folder::{configured_secret, secret_in},
    input::invalid,
    profiles::inherited,
};

#[derive(Clone)]
pub(super) struct Listener {
    pub(super) address: SocketAddr,
    profile: &'static Profile,
    guests: Guests,
}

impl Listener {
    pub(super) fn all(args: &Args) -> Result<Vec<Self>> {
        let listener = |&(profile, address): &(&'static Profile, _)| {
            let key = profile.key_rule.as_ref().map(|rule| shared_key(rule, args)).transpose()?;
            let tokenless = args.tokenless_user.clone();
            ensure!(
                tokenless.is_none() || SocketAddr::ip(&address).is_loopback(),
                invalid(format!(
                    "--tokenless-user needs loopback listeners, and {address} is not one"
                )),
            );
            Ok(Self { address, profile, guests: Guests { key: key.flatten(), tokenless } })
        };
        args.profiles.iter().map(listener).collect()
    }
}

fn shared_key(rule: &'static KeyRule, args: &Args) -> Result<Option<SharedKey>> {
    let Some(key) = secret_in(rule.variable)?.or_else(|| inherited(rule.alias)) else {
        return Ok(None);
    };
    // Every client holds the key, and with the secret any of them could sign an admin's token.
    ensure!(
        configured_secret()?.as_ref() != Some(&key),
        invalid(format!("{} must differ from SCRUBJAY_SECRET", rule.variable)),
    );
    Ok(Some(SharedKey::new(&key, rule, args.default_user.name()?)))
}

pub(super) struct ProfilePort {
    pub(super) port: Port,
    listener: Listener,
}

impl ProfilePort {
    pub(super) fn serve(&self, gateway: &Gateway) {
        let Self { port, listener: Listener { profile, guests, .. } } = self;
        port.serve(gateway.profile_router(profile, guests.clone()));
        tracing::info!(profile = profile.name, "serving on {}://{}", port.scheme, port.address);
    }
}

impl Process {
    pub(super) async fn open_profile_ports(&self) -> Result<Vec<ProfilePort>> {
        let mut ports = Vec::new();
        for listener in self.layout.listeners.iter().cloned() {
            let probes = (listener.profile.probes)(self.health.subscribe());
            let port = Port::open(listener.address, &self.args.tls, &self.health, probes).await?;
            ports.push(ProfilePort { port, listener });
        }
        Ok(ports)
    }
}
