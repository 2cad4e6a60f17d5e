//! Where requests go, and whether a key may travel there.

use std::net::Ipv4Addr;

use url::{Host, Url};

use crate::{Model, Protocol};

#[derive(Debug)]
pub(crate) struct BaseUrl(Url);

impl BaseUrl {
    /// No error quotes the text, which may hold a key.
    pub fn parse(text: &str, sends_key: bool) -> Result<BaseUrl, String> {
        let url = Url::parse(text).map_err(|error| format!("base_url is not a URL ({error})"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("base_url has to start with https:// or http://".to_owned());
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err(
                "base_url takes no user, password, query or fragment; name a key in key_env or key_entry".into()
            );
        }
        let path = url.path().trim_end_matches('/');
        if let Some(tail) = ["/chat/completions", "/responses", "/messages"].iter().find(|tail| path.ends_with(**tail))
        {
            return Err(format!("base_url has to end before {tail}"));
        }
        let base = BaseUrl(url);
        if sends_key && base.is_plain() && !base.is_private() {
            return Err("a key is not sent over plain http outside a private network; use https".to_owned());
        }
        Ok(base)
    }

    pub fn request_url(&self, protocol: Protocol, model: &Model) -> Url {
        let mut url = self.0.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty();
            match protocol {
                Protocol::OpenaiResponses => segments.push("responses"),
                Protocol::OpenaiChat => segments.extend(["chat", "completions"]),
                Protocol::Anthropic => segments.push("messages"),
                Protocol::Gemini => {
                    let id = model.id.strip_prefix("models/").unwrap_or(&model.id);
                    segments.extend(["models", &format!("{id}:generateContent")])
                }
            };
        }
        url
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// A proxy cannot reach this machine's loopback, and could read a key that is sent over plain http.
    pub fn avoids_proxy(&self, sends_key: bool) -> bool {
        self.is_loopback() || (sends_key && self.is_plain())
    }

    pub fn is_plain(&self) -> bool {
        self.0.scheme() == "http"
    }

    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            None => false,
        }
    }

    fn is_private(&self) -> bool {
        self.is_loopback()
            || match self.0.host() {
                Some(Host::Ipv4(address)) => address.is_private() || is_shared(address),
                Some(Host::Ipv6(address)) => address.is_unique_local(),
                Some(Host::Domain(name)) => {
                    !name.contains('.') || [".local", ".internal", ".home.arpa"].iter().any(|end| name.ends_with(end))
                }
                None => false,
            }
    }
}

/// 100.64.0.0/10, from which overlay networks take their addresses.
fn is_shared(address: Ipv4Addr) -> bool {
    matches!(address.octets(), [100, 64..=127, ..])
}
