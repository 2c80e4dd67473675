//! The origin. It takes every order that reaches it, and releases the buyer.

use std::cell::RefCell;
use std::rc::Rc;

use anteroom::engine::base::{Instant, SessionId};
use anteroom::engine::credentials::{Claims, Via};
use anteroom::host::RawRequest;
use fastrand::Rng;

use crate::host::{HOP, Reply, SITE, Sent, Site};
use crate::journey::Sabotage;
use crate::sale::{Confirmation, Sale};

/// The page with the form, and where that is sent.
pub const CHECKOUT: &str = "/tickets/gig";
pub const PAY: &str = "/tickets/pay";

#[derive(Clone, Debug)]
pub struct Order {
    /// What was typed. No two forms have the same text.
    pub form: String,
    /// The session that it came with, unless its shopper had walked in.
    pub sid: Option<SessionId>,
    pub arrived_at: Instant,
}

pub struct Shop {
    pub orders: Rc<RefCell<Vec<Order>>>,
}

impl Shop {
    pub fn open(site: &Site, sale: &Sale, sabotage: Option<Sabotage>, rng: Rng) -> Self {
        let shop = Self { orders: Rc::default() };
        let (orders, clock) = (shop.orders.clone(), site.world().clock.clone());
        let Sale { confirmation, shops_delay, .. } = *sale;
        let rng = RefCell::new(rng);
        site.world().serve_slowly(&format!("{SITE}{PAY}"), move |request| {
            let mut rng = rng.borrow_mut();
            if request.method != "POST" || rng.u8(..12) == 0 {
                return (HOP, None);
            }
            let form = String::from_utf8_lossy(&request.body).replace("note=", "");
            let reply = match confirmation {
                Confirmation::InTheSale => redirect(&format!("/tickets/thanks/{form}")),
                Confirmation::OutsideTheSale => redirect(&format!("/thanks/{form}")),
                Confirmation::InTheAnswer => thanks(&form),
            };
            let claims = request.header("anteroom-token").and_then(|text| Claims::unchecked(&text));
            let Claims { sid, via, .. } = claims.expect("an order came without a token");
            let sid = (via == Via::Queue).then_some(sid);
            orders.borrow_mut().push(Order { form, sid, arrived_at: clock.now() });
            let release = if sabotage == Some(Sabotage::ReleasesAreLost) { "0" } else { "1" };
            (rng.u64(HOP..=shops_delay), Some(reply.with("anteroom-release", release)))
        });
        for path in ["/tickets/thanks/", "/thanks/"] {
            let confirm = |request: &Sent| thanks(request.url.rsplit('/').next().unwrap());
            let prefix = format!("{SITE}{path}");
            site.world()
                .serve_slowly(&prefix, move |request| (shops_delay / 4, Some(confirm(request))));
        }
        shop
    }

    pub fn has_order(&self, form: &str) -> bool {
        self.orders.borrow().iter().any(|order| order.form == form)
    }
}

fn redirect(path: &str) -> Reply {
    Reply::new(303, "").with("x-origin", "1").with("location", path)
}

fn thanks(form: &str) -> Reply {
    Reply::new(200, "Thank you").with("x-origin", "1").with("x-confirms", form)
}
