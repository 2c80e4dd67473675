//! Access codes as a spreadsheet.

use crate::engine::base::import::{Line, Sheet};
use crate::engine::base::spreadsheet::CsvRow;
use crate::engine::base::{
    Columns, Piece, Problem, RunningSum, check_digits_kept, fault_in, spreadsheet,
};
use crate::engine::protocol::{AccessCode, ListedCode, Score};
use crate::engine::settings::MAX_COUNT;

/// It starts with a byte order mark, which tells Excel that the file is UTF-8.
pub const HEADER: &str = "\u{feff}code,uses\r\n";

pub struct CodeSheet {
    columns: Columns<1>,
    sum: RunningSum,
}

impl Sheet for CodeSheet {
    /// A code's spelling, and its uses.
    type Values = (String, u32);

    const ID: &str = "code";

    fn open(first: Piece) -> Result<Self, Problem> {
        Ok(Self { columns: Columns::find(first, [Self::ID], "uses")?, sum: RunningSum::default() })
    }

    fn read(
        &mut self,
        piece: Piece,
        mut take: impl FnMut(Line<Self::Values>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.columns.read_rows(piece, |columns, row| {
            let (id, ListedCode { code, uses }) =
                read_row(columns, row).map_err(|fault| fault_in(row.number, fault))?;
            self.sum.add(&code, uses.into()).map_err(|fault| fault_in(row.number, fault))?;
            take(Line { id: id.as_str().into(), row: row.number, values: (code, uses) })
        })
    }
}

fn read_row(columns: &Columns<1>, row: &CsvRow) -> Result<(AccessCode, ListedCode), String> {
    let Columns { required: [code], optional: uses, delimiter, .. } = columns;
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

/// The rows that go under [`HEADER`].
pub fn write(codes: impl Iterator<Item = ListedCode>) -> String {
    spreadsheet::to_csv(codes.map(|listed| [listed.code, listed.uses.to_string()]))
}
