//! The networks that a visitor joins from: an IPv4 /24 or an IPv6 /48, and an ASN. None holds a full address.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::problem::{Code, Problem};

/// One range or ASN. The lowest two bits say which kind it is, and 0 means that the network is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Network(pub u64);

const V4: u64 = 1;
const V6: u64 = 2;
const ASN: u64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Networks(pub [Network; 2]);

impl Network {
    pub fn around(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(address) => Self(u64::from(address.to_bits() >> 8) << 2 | V4),
            IpAddr::V6(address) => Self(((address.to_bits() >> 80) as u64) << 2 | V6),
        }
    }

    pub fn is_known(self) -> bool {
        self != Self::default()
    }

    fn of_asn(number: u32) -> Self {
        Self(u64::from(number) << 2 | ASN)
    }
}

impl Networks {
    pub fn new(address: Option<IpAddr>, asn: Option<u32>) -> Self {
        Self(
            [address.map(Network::around), asn.map(Network::of_asn)].map(Option::unwrap_or_default),
        )
    }

    pub fn known(self) -> impl Iterator<Item = Network> {
        self.0.into_iter().filter(|network| network.is_known())
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bits = self.0 >> 2;
        match self.0 & 3 {
            V4 => write!(f, "{}/24", Ipv4Addr::from_bits((bits as u32) << 8)),
            V6 => write!(f, "{}/48", Ipv6Addr::from_bits(u128::from(bits) << 80)),
            _ => write!(f, "AS{bits}"),
        }
    }
}

impl FromStr for Network {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let text = text.trim().to_ascii_uppercase();
        let network = match (text.strip_prefix("AS"), text.parse()) {
            (Some(number), _) => number.trim().parse().ok().map(Self::of_asn),
            (_, Ok(IpNet::V4(range))) if range.prefix_len() == 24 => {
                Some(Self::around(range.addr().into()))
            }
            (_, Ok(IpNet::V6(range))) if range.prefix_len() == 48 => {
                Some(Self::around(range.addr().into()))
            }
            _ => text.parse().ok().map(Self::around),
        };
        network.ok_or_else(|| {
            Code::InvalidRequest.because(
                "network: must be an address, or like 192.0.2.0/24, 2001:db8:1::/48 or AS64500",
            )
        })
    }
}
