//! Keeps callers from using the crawler to reach the server's own network.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use scrubjay_core::{Error, Result};
use url::{Host, Url};

pub(crate) const MOST_URL_BYTES: usize = 2_048;

const SPECIAL_V4: &[Ipv4Net] = &[
    v4([0, 0, 0, 0], 8),        // This network
    v4([10, 0, 0, 0], 8),       // Private
    v4([100, 64, 0, 0], 10),    // Carrier-grade NAT
    v4([127, 0, 0, 0], 8),      // Loopback
    v4([168, 63, 129, 16], 32), // Azure's host services
    v4([169, 254, 0, 0], 16),   // Link-local
    v4([172, 16, 0, 0], 12),    // Private
    v4([192, 0, 0, 0], 24),     // Protocol assignments
    v4([192, 0, 2, 0], 24),     // Documentation
    v4([192, 88, 99, 0], 24),   // 6to4 relays
    v4([192, 168, 0, 0], 16),   // Private
    v4([198, 18, 0, 0], 15),    // Benchmarks
    v4([198, 51, 100, 0], 24),  // Documentation
    v4([203, 0, 113, 0], 24),   // Documentation
    v4([224, 0, 0, 0], 3),      // Multicast, reserved and broadcast
];
/// Loopback, unique local, link-local and multicast addresses all lie outside it.
const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
const SPECIAL_V6: &[Ipv6Net] = &[
    v6(0x2001, 0, 23),     // Protocol assignments, with Teredo
    v6(0x2001, 0xdb8, 32), // Documentation
    v6(0x3fff, 0, 20),     // Documentation
];

#[derive(Clone)]
pub(crate) struct Guard {
    allowed: Arc<[IpNet]>,
}

impl Guard {
    pub(crate) fn new(allowed: Vec<IpNet>) -> Self {
        Self { allowed: allowed.into() }
    }

    /// A literal address never reaches the resolver, so every URL passes here before it is sent.
    pub(crate) fn check(&self, url: &Url) -> Result<()> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::invalid("the URL must begin with http:// or https://"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid("the URL must not hold a user name or a password"));
        }
        if url.as_str().len() > MOST_URL_BYTES {
            return Err(Error::invalid(format!("the URL is longer than {MOST_URL_BYTES} bytes")));
        }
        match url.host() {
            Some(Host::Ipv4(ip)) if !self.permits(ip.into()) => Err(refusal(&ip.to_string())),
            Some(Host::Ipv6(ip)) if !self.permits(ip.into()) => Err(refusal(&ip.to_string())),
            _ => Ok(()),
        }
    }

    /// The addresses of `name` that may be connected to. There is at least one.
    pub(crate) async fn lookup(&self, name: &str) -> Result<Vec<SocketAddr>> {
        let found = tokio::net::lookup_host((name, 0)).await;
        let found =
            found.map_err(|_| Error::unavailable(format!("cannot find the host {name}")))?;
        let permitted: Vec<_> = found.filter(|address| self.permits(address.ip())).collect();
        if permitted.is_empty() { Err(refusal(name)) } else { Ok(permitted) }
    }

    fn permits(&self, address: IpAddr) -> bool {
        let destination = destination(address);
        is_public(destination)
            || self.allowed.iter().any(|net| net.contains(&address) || net.contains(&destination))
    }
}

/// The client connects to exactly what was checked, so a name cannot change its answer in between.
impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(
            async move { Ok(Box::new(guard.lookup(name.as_str()).await?.into_iter()) as Addrs) },
        )
    }
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address stands for, or else the address itself.
fn destination(address: IpAddr) -> IpAddr {
    let IpAddr::V6(ip) = address else { return address };
    match ip.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into(),
        _ => address,
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(ip) => !SPECIAL_V4.iter().any(|net| net.contains(&ip)),
        IpAddr::V6(ip) => {
            GLOBAL_V6.contains(&ip) && !SPECIAL_V6.iter().any(|net| net.contains(&ip))
        }
    }
}

fn refusal(host: &str) -> Error {
    Error::invalid(format!(
        "{host} is a loopback, private or other special address: \
         the server's operator can list it in SCRUBJAY_CRAWL_ALLOW"
    ))
    .because("address_refused")
}

const fn v4([a, b, c, d]: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

const fn v6(first: u16, second: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0), prefix)
}
