//! An isolate frees the objects that have been evicted from it, though the runtime does not say which those are.

use std::rc::{Rc, Weak};

use anteroom::edge::http::Answer;
use anteroom::engine::base::budget::MIB;
use anteroom::engine::base::{Instant, SECOND};
use anteroom::host::{Call, Closing, Pending, Socket};
use anteroom::objects::{Residents, Running};

/// An object that only takes this many mebibytes.
struct Ballast(usize);

impl Running for Ballast {
    fn serve(self: Rc<Self>, _: Call) -> Pending<'static, Answer> {
        Box::pin(async { Answer::empty(204) })
    }

    fn ring(self: Rc<Self>) -> Pending<'static, bool> {
        Box::pin(async { true })
    }

    fn end_socket(&self, _: &dyn Socket, _: Closing) {}

    fn memory(&self) -> usize {
        self.0 * MIB
    }
}

fn call(residents: &Residents, id: &str, mebibytes: usize, second: u64) -> Weak<dyn Running> {
    let start = || Some(Rc::new(Ballast(mebibytes)) as _);
    Rc::downgrade(&residents.instance(id, Instant(second * SECOND), start).unwrap())
}

fn are_kept<const N: usize>(objects: [&Weak<dyn Running>; N]) -> [bool; N] {
    objects.map(|object| object.strong_count() > 0)
}

#[test]
fn an_instance_is_freed_when_the_runtime_makes_its_successor() {
    let residents = Residents::default();
    let first = call(&residents, "board", 1, 0);
    assert!(first.ptr_eq(&call(&residents, "board", 1, 1)));
    residents.note_evicted("board");
    let second = call(&residents, "board", 1, 2);
    assert_eq!(are_kept([&first, &second]), [false, true]);
}

#[test]
fn one_that_never_comes_back_is_freed_once_it_has_surely_been_evicted_unless_it_is_at_work() {
    let residents = Residents::default();
    let [idle, exporting] = ["idle", "exporting"].map(|id| call(&residents, id, 1, 0));
    let download = exporting.upgrade();
    call(&residents, "other", 0, 140);
    assert_eq!(are_kept([&idle, &exporting]), [true, true]);
    call(&residents, "other", 0, 150);
    assert_eq!(are_kept([&idle, &exporting]), [false, true]);
    drop(download);
}

#[test]
fn a_large_one_makes_room_after_ten_idle_seconds_and_a_small_or_busy_one_stays() {
    let residents = Residents::default();
    let [small, large, busy] =
        [("small", 1), ("large", 25), ("busy", 20)].map(|(id, size)| call(&residents, id, size, 0));
    call(&residents, "busy", 20, 9);
    assert_eq!(are_kept([&small, &large, &busy]), [true; 3]);
    call(&residents, "new", 25, 10);
    assert_eq!(are_kept([&small, &large, &busy]), [true, false, true]);
}
