//! Visitors' ops, from a browser of which nothing is known unless the test says so.

use anteroom::engine::base::{Address, Generation, Number, Place, Subject};
use anteroom::engine::protocol::{Joiner, Op, Sender};

pub fn join() -> Op {
    join_as(None, None)
}

pub fn join_as(subject: Option<Subject>, address: Option<Address>) -> Op {
    Joiner { subject, address, ..Joiner::default() }.into()
}

pub fn poll(generation: Generation, number: Number) -> Op {
    Op::Poll(generation, number, Sender::default())
}

pub fn push(generation: Generation, number: Number) -> Op {
    Op::Push(generation, number, Sender::default())
}

pub fn renew(generation: Generation, place: Place) -> Op {
    Op::Renew(generation, place, Sender::default())
}

pub fn check(generation: Generation, place: Place) -> Op {
    Op::Check(generation, place, Sender::default())
}

pub fn leave(generation: Generation, place: Place) -> Op {
    Op::Leave(generation, place, Sender::default())
}

pub trait SentFrom {
    fn sent_from(self, sender: impl Into<Sender>) -> Op;
}

impl SentFrom for Op {
    fn sent_from(mut self, from: impl Into<Sender>) -> Op {
        use Op::*;
        match &mut self {
            Poll(.., sender)
            | Push(.., sender)
            | Renew(.., sender)
            | Check(.., sender)
            | Leave(.., sender) => *sender = from.into(),
            other => panic!("{other:?} has no sender"),
        }
        self
    }
}
