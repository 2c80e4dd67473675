//! Every row of the table of routes gets the checks that it names.

use anteroom::edge::http::other_sites::CrossSite;
use anteroom::edge::routes::{Kind, ROUTES, Route};
use anteroom::engine::settings::Role;
use serde_json::{Value, json};

use crate::host::{Sent, Site};

const ORIGIN_SECRET: &str = "not-a-real-secret-not-a-real-secret";

fn request_to(route: &Route) -> Sent {
    let path = route
        .path
        .replace("{event}", "sale")
        .replace("{board}", "club")
        .replace("{pool}", "tour")
        .replace("{name}", "nobody");
    Sent::new(route.method, &format!("/_anteroom/{path}"))
}

fn site() -> Site {
    let access = json!({ "originAccess": { "secret": ORIGIN_SECRET } });
    let site = Site::with_sale(access.clone());
    let pool = json!({ "ratePerMinute": 60, "originAccess": access["originAccess"] });
    site.admin("PUT", "/pools/tour", pool).ok();
    site.admin("PUT", "/boards/club", access).ok();
    site
}

#[test]
fn the_admin_api_is_exactly_the_staffs_routes() {
    for route in ROUTES {
        assert_eq!(
            route.path.starts_with("v1/admin/"),
            matches!(route.kind, Kind::Staff(..)),
            "{}",
            route.path
        );
    }
}

#[test]
fn a_staff_route_refuses_whoever_its_row_does_not_name() {
    for route in ROUTES {
        let Kind::Staff(permit, _) = route.kind else { continue };
        let site = site();
        let token = |name: &str, role: Role, events: Value| {
            let made = site.admin(
                "POST",
                "/tokens",
                json!({ "name": name, "role": role, "events": events }),
            );
            made.ok()["token"].as_str().unwrap().to_owned()
        };
        let mut callers = vec![
            (ORIGIN_SECRET.into(), permit.or_origin),
            (
                token("elsewhere", Role::Operator, json!(["other"])),
                permit.role < Role::Admin
                    && !permit.for_all_events
                    && !route.path.contains("{event}"),
            ),
        ];
        for role in [Role::Reader, Role::Support, Role::Operator, Role::Admin] {
            callers.push((
                token(&format!("{role:?}").to_lowercase(), role, Value::Null),
                role >= permit.role,
            ));
        }
        assert_eq!(site.send(request_to(route)).status, 401, "{}", route.path);
        for (token, may) in callers {
            let status =
                site.send(request_to(route).bearer(&token).json(json!({ "stock": 1 }))).status;
            assert_eq!(
                !matches!(status, 401 | 403),
                may,
                "{} {} gave {status} for {token}",
                route.method,
                route.path
            );
        }
    }
}

#[test]
fn a_visitors_route_refuses_other_sites_if_its_row_says_so() {
    let site = site();
    for route in ROUTES {
        let Kind::Visitor(rule, _) = route.kind else { continue };
        let reply = site.send(
            request_to(route)
                .with("origin", "https://other.test")
                .with("sec-fetch-site", "cross-site"),
        );
        assert_eq!(
            reply.body.contains("origin_not_allowed"),
            rule == CrossSite::Allowed,
            "{}",
            route.path
        );
    }
}

#[test]
fn only_an_operator_or_an_admin_is_told_the_origins_address() {
    let site = Site::new();
    site.world().variables.borrow_mut().insert("ORIGIN".into(), "https://app.internal/".into());
    for (role, is_told) in [("reader", false), ("support", false), ("operator", true)] {
        let token = crate::steps::add_colleague(&site, role, role);
        let me = site.send(Sent::admin("GET", "/me").bearer(&token)).ok();
        assert_eq!(me["origin"].as_str(), is_told.then_some("https://app.internal"), "{role}");
    }
}
