//! The Pool object: one [`Pool`], which answers its events' Rooms and calls nobody.

use std::rc::Rc;

use super::object::Object;
use super::store::Store;
use crate::edge::http::Answer;
use crate::edge::upstream::ToPool;
use crate::engine::base::Failure;
use crate::engine::pool::Pool;
use crate::host::{CallKind, Host, ObjectState};

pub struct PoolObject<T> {
    store: Store<Pool, T>,
}

impl<T: ObjectState> Object for PoolObject<T> {
    type Message = ToPool;

    fn host(&self) -> &dyn Host {
        &*self.store.host
    }

    async fn answer(self: &Rc<Self>, message: ToPool, _: CallKind) -> Result<Answer, Failure> {
        let store = &self.store;
        Ok(match message {
            ToPool::Configure(limits, roll, reply) => {
                store.or_start(|| Pool::new(limits, self.host().now()))?;
                reply.with(store.run(|pool, _, now| Ok(pool.configure(limits, roll, now))).await?)
            }
            ToPool::Report(request, reply) => {
                store.or_start(|| Pool::new(request.limits, self.host().now()))?;
                reply.with(store.run(|pool, _, now| Ok(pool.hear(&request, now)?)).await?)
            }
            ToPool::Pacing(reply) => reply.with(store.read(|pool, _, _| Ok(pool.pacing()))?),
            ToPool::Delete(version, reply) => {
                let is_obsolete =
                    |pool: Option<&Pool>| pool.is_some_and(|it| it.version() < version);
                reply.with(store.delete_if(is_obsolete).await?)
            }
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        Ok(())
    }
}

impl<T: ObjectState> PoolObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        Rc::new(Self { store: Store::new(host, state) })
    }
}
