//! An allocator that counts what each thread holds, and a table whose rows it leaves out, since SQLite would hold those.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;

use anteroom::engine::base::{MemoryTable, Record, StorageError, Table, Writes};

/// What Wasm's allocator adds to each block, at most.
const OVERHEAD: usize = 8;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: Each call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + (layout.size() + OVERHEAD) as isize);
        PEAK.set(PEAK.get().max(HELD.get()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - (layout.size() + OVERHEAD) as isize);
        unsafe { System.dealloc(block, layout) }
    }
}

/// The bytes that this thread holds now.
pub fn held() -> usize {
    HELD.get().max(0) as usize
}

/// The most that it has ever held.
pub fn peak() -> usize {
    PEAK.get() as usize
}

/// Runs `work`, and does not count what it allocates or frees.
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    let (held, peak) = (HELD.get(), PEAK.get());
    let result = work();
    HELD.set(held);
    PEAK.set(peak);
    result
}

#[derive(Default)]
pub struct Disk(pub MemoryTable);

impl Table for Disk {
    fn open(&self, latest: usize) -> Result<usize, StorageError> {
        self.0.open(latest)
    }

    fn set_format(&self, format: usize) -> Result<(), StorageError> {
        self.0.set_format(format)
    }

    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, StorageError> {
        self.0.range(keys, limit)
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError> {
        self.0.keys(keys, limit)
    }

    fn last_keys(&self, keys: Range<&str>, limit: usize) -> Result<Vec<String>, StorageError> {
        self.0.last_keys(keys, limit)
    }

    fn find(&self, keys: &[String]) -> Result<Vec<Record>, StorageError> {
        self.0.find(keys)
    }

    fn search(
        &self,
        keys: Range<&str>,
        text: &str,
        limit: usize,
    ) -> Result<Vec<Record>, StorageError> {
        self.0.search(keys, text, limit)
    }

    fn write(&self, writes: &Writes) -> Result<u64, StorageError> {
        uncounted(|| self.0.write(writes))
    }

    /// No write fails here, so there is nothing to roll back.
    fn atomically<T, E: From<StorageError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        work()
    }
}
