//! Whether an address means the same on every host.

use std::net::IpAddr;

/// The ends of names that each private network gives a meaning of its own.
const PRIVATE_ENDS: [&str; 11] = [
    "local",
    "localhost",
    "localdomain",
    "lan",
    "home",
    "internal",
    "intranet",
    "corp",
    "private",
    "arpa",
    "box",
];

/// The host in a URL, a `host:port` or a bare name.
pub(super) fn host(address: &str) -> String {
    let rest = address.trim().split_once("://").map_or(address.trim(), |(_scheme, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let place = authority.rsplit('@').next().unwrap_or_default();
    let host = match place.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None if place.parse::<IpAddr>().is_ok() => Some(place),
        None => place.split(':').next(),
    };
    host.unwrap_or_default().trim_end_matches('.').to_lowercase()
}

/// Whether it is blank, or filled in from a variable or a message.
pub(super) fn is_open(address: &str) -> bool {
    let host = host(address);
    host.is_empty() || host.contains(['$', '{'])
}

pub(crate) fn is_loopback(address: &str) -> bool {
    let host = host(address);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

/// Whether it is on the internet, and so is not the host itself, a neighbour, or a container beside it.
pub(crate) fn is_public(address: &str) -> bool {
    if is_open(address) || is_loopback(address) {
        return false;
    }
    let host = host(address);
    match host.parse() {
        Ok(IpAddr::V4(ip)) => {
            // 100.64.0.0/10, which carriers and VPNs use.
            let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
            !(ip.is_private() || ip.is_link_local() || ip.is_multicast() || ip.is_broadcast() || is_shared)
        }
        // 2000::/3.
        Ok(IpAddr::V6(ip)) => matches!(ip.segments()[0], 0x2000..0x4000),
        Err(_) => host
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && !PRIVATE_ENDS.contains(&end)),
    }
}

#[cfg(test)]
mod tests {
    use super::is_public;

    #[test]
    fn only_an_address_on_the_internet_is_public() {
        for address in
            ["hub.example.com", "mqtts://u:p@Hub.Example.com.:8883/x", "8.8.8.8", "http://[2600::1]:80/"]
        {
            assert!(is_public(address), "{address}");
        }
        let local = [
            "",
            "localhost",
            "127.1",
            "mosquitto",
            "pi.local",
            "http://192.168.1.2/a.com",
            "172.17.0.1",
            "::1",
        ];
        for address in
            local.into_iter().chain(["fe80::1", "100.64.0.1", "${HOST}", "http://{{host}}.com", "fritz.box"])
        {
            assert!(!is_public(address), "{address}");
        }
    }
}
