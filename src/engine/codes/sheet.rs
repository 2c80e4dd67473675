//! Access codes as a spreadsheet.

use crate::engine::base::spreadsheet::CsvRow;
use crate::engine::base::{
    Columns, Problem, RunningSum, Upload, check_digits_kept, fault_in, spreadsheet,
};
use crate::engine::protocol::{AccessCode, ListedCode, Score};
use crate::engine::settings::MAX_COUNT;

/// It starts with a byte order mark, which tells Excel that the file is UTF-8.
pub const HEADER: &str = "\u{feff}code,uses\r\n";

pub struct CodeSheet<'a>(Columns<'a, 1>);

impl<'a> CodeSheet<'a> {
    pub fn open(upload: Upload<'a>) -> Result<Self, Problem> {
        Columns::find(upload, ["code"], "uses").map(Self)
    }

    /// Each code, with the number of its row.
    pub fn lines(&self) -> impl Iterator<Item = Result<(usize, AccessCode, ListedCode), Problem>> {
        let mut sum = RunningSum::default();
        self.0.rows().map(move |row| {
            let (code, listed) = self.read(&row).map_err(|fault| fault_in(row.number, fault))?;
            sum.add(&listed.code, listed.uses.into())
                .map_err(|fault| fault_in(row.number, fault))?;
            Ok((row.number, code, listed))
        })
    }

    fn read(&self, row: &CsvRow) -> Result<(AccessCode, ListedCode), String> {
        let columns @ Columns { required: [code], optional: uses, delimiter, .. } = &self.0;
        columns.check_row(row, |cells| !cells[*code].is_empty())?;
        let text = spreadsheet::from_text_cell(row.cell(*code));
        let code =
            columns.read_cell("code", &text, |cell| AccessCode::new(check_digits_kept(cell)?))?;
        let count = |cell: &str| {
            let count = u32::try_from(Score::parse(cell, *delimiter == b',')?.points()).ok();
            count.filter(|count| *count <= MAX_COUNT).ok_or("must be from 0 to 10000000")
        };
        let uses = uses.map(|at| row.cell(at)).filter(|cell| !cell.is_empty());
        let uses = uses.map_or(Ok(1), |cell| columns.read_cell("uses", cell, count))?;
        Ok((code, ListedCode { code: text.into(), uses }))
    }
}

/// The rows that go under [`HEADER`].
pub fn write(codes: Vec<ListedCode>) -> String {
    spreadsheet::to_csv(codes.into_iter().map(|listed| [listed.code, listed.uses.to_string()]))
}
