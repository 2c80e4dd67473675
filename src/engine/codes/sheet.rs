//! Access codes as a spreadsheet, or as a plain list.

use serde_json::{Value, json};

use crate::engine::base::accidents::{check_code, marked_as_meant, meant_text};
use crate::engine::base::import::{Line, Sheet};
use crate::engine::base::spreadsheet::CsvRow;
use crate::engine::base::{
    Column, Columns, Layout, Piece, Problem, RunningSum, fault_in, first_rows, spreadsheet,
};
use crate::engine::protocol::{AccessCode, ListedCode, Score};
use crate::engine::settings::MAX_COUNT;

/// It starts with a byte order mark, which tells Excel that the file is UTF-8.
pub const HEADER: &str = "\u{feff}code,uses\r\n";

const CODE: Column = Column {
    name: "code",
    other_names: "codes, access code, access codes, presale code, presale codes, promo code, promo codes, \
        promotion code, promotional code, discount code, discount codes, coupon, coupons, coupon code, coupon codes, \
        voucher, vouchers, voucher code, voucher codes, invite code, offer code, unlock code, passcode, \
        gutscheincode, zugangscode, código, codigo, code promo, コード, 코드",
};

const USES: Column = Column {
    name: "uses",
    other_names: "max uses, maximum uses, max usages, maximum usages, max usage, usage limit, use limit, uses allowed, \
        number of uses, max redemptions, redemption limit, limit, quantity, qty, maximale nutzungen, usos",
};

/// A heading with one of these words sets a bound.
const BOUND_WORDS: &str =
    "limit limits max maximum allowed allowance can remaining left límite limite 上限";

/// One with these may set one too, unless it also has one of the words after them.
const COUNT_WORDS: &str = "use uses usage usages quantity qty count times redemptions tickets seats anzahl menge \
    nutzungen cantidad usos quantité utilisations 回数 数量 횟수 수량";
const OTHER_WORDS: &str = "used redeemed min minimum";

/// What a code has if its row does not say.
pub const DEFAULT_USES: u32 = 1;

/// A list whose first line is one of these has a heading, which does not say that its lines are codes.
const OTHER_HEADING: Column = Column {
    name: "id",
    other_names: "email, email address, name, member, number, password, pin, token, key",
};

const NOT_A_COUNT: &str = "must be a whole number from 0 to 10000000, in plain digits";

pub struct CodeSheet {
    columns: Columns<1>,
    sum: RunningSum,
}

impl Sheet for CodeSheet {
    /// A code's spelling, and its uses if the row gives any.
    type Values = (String, Option<u32>);

    const ID: &str = CODE.name;

    fn open(first: Piece) -> Result<Self, Problem> {
        let columns = match Columns::find(first, [CODE], USES)? {
            Some(columns) => check_header(&columns, first).map(|()| columns)?,
            None => plain_list(first)?,
        };
        Ok(Self { columns, sum: RunningSum::default() })
    }

    fn layout(&self) -> Layout {
        self.columns.layout(&[
            (CODE.name, Some(self.columns.required[0])),
            (USES.name, self.columns.optional),
        ])
    }

    fn show(Line { row, values: (code, uses), .. }: &Line<Self::Values>) -> Value {
        json!({ "row": row, "code": code, "uses": uses.unwrap_or(DEFAULT_USES) })
    }

    fn read(
        &mut self,
        piece: Piece,
        mut take: impl FnMut(Line<Self::Values>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.columns.read_rows(piece, |columns, row| {
            let (id, code, uses) =
                read_row(columns, row).map_err(|fault| fault_in(row.number, fault))?;
            self.sum
                .add(&code, uses.unwrap_or(DEFAULT_USES).into())
                .map_err(|fault| fault_in(row.number, fault))?;
            take(Line { id: id.as_str().into(), row: row.number, values: (code, uses) })
        })
    }
}

/// Refuses a header that would have a limit go unread, or codes above it be taken for a title.
fn check_header(columns: &Columns<1>, first: Piece) -> Result<(), Problem> {
    let &Columns { required: [code], optional: uses, delimiter, .. } = columns;
    let header = columns.header();
    let mut unread = header.cells().enumerate().filter(|&(at, _)| at != code && Some(at) != uses);
    if let Some((_, heading)) = unread.find(|(_, heading)| looks_like_a_limit(heading)) {
        let advice = match uses {
            Some(at) => format!("so does \"{:.40}\"; delete the one that is not", header.cell(at)),
            None => "if it is, name it uses, and otherwise delete it".into(),
        };
        let fault = format!(
            "the column \"{heading:.40}\" looks like a limit on each code's uses, and {advice}"
        );
        return Err(fault_in(header.number, fault));
    }
    // A title has spaces, or fewer cells than a row of codes.
    let is_one_word = |row: &CsvRow| {
        let cell = row.cell(code);
        !cell.is_empty() && !cell.contains([' ', ':', '='])
    };
    let has_digit = |row: &&CsvRow| row.cell(code).contains(|c: char| c.is_ascii_digit());
    let above = first_rows(first, delimiter).take_while(|row| row.number < header.number);
    let words = Vec::from_iter(above.filter(is_one_word));
    if words.iter().any(|row| row.width() == header.width())
        || words.iter().filter(has_digit).count() > 1
    {
        return Err(fault_in(
            header.number,
            "looks like a header, but there are codes above it; have one header, in the first row",
        ));
    }
    Ok(())
}

fn looks_like_a_limit(heading: &str) -> bool {
    let mut lower = String::new();
    for (before, letter) in [' '].into_iter().chain(heading.chars()).zip(heading.chars()) {
        // `maxUses` is two words.
        lower.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        lower.extend(letter.to_lowercase());
    }
    let has_any = |list: &str| {
        // Chinese characters and Hangul are not parted by spaces.
        let has = |word: &str| match word.starts_with(|c: char| c.is_ascii()) {
            true => lower.split(|c: char| !c.is_alphabetic()).any(|own| own == word),
            false => lower.contains(word),
        };
        list.split(' ').any(has)
    };
    USES.is_called(heading)
        || has_any(BOUND_WORDS)
        || (has_any(COUNT_WORDS) && !has_any(OTHER_WORDS))
}

/// Opens a file with one code a line. If its first lines are unlike the others, they may be a title and a heading, so
/// it is refused.
fn plain_list(first: Piece) -> Result<Columns<1>, Problem> {
    let missing = || Columns::missing([CODE], USES);
    let columns = Columns::of_plain_list(first, CODE.name).ok_or_else(missing)?;
    let rows = Vec::from_iter(first_rows(first, columns.delimiter).filter(|row| !row.is_blank()));
    let top = rows.first().ok_or_else(missing)?;
    let last_unlike_the_rest = |is_so: fn(&str) -> bool| {
        let (above, rest) = rows.split_at(rows.iter().take_while(|row| is_so(row.cell(0))).count());
        above
            .last()
            .filter(|_| above.len() <= rest.len() && !rest.iter().any(|row| is_so(row.cell(0))))
    };
    let is_a_word = |cell: &str| {
        !cell.contains(char::is_numeric)
            && cell.contains(|c: char| c.is_alphabetic() && !c.is_uppercase())
    };
    let heading = Some(top)
        .filter(|top| OTHER_HEADING.is_called(top.cell(0)))
        .or_else(|| last_unlike_the_rest(is_a_word))
        .or_else(|| last_unlike_the_rest(|cell| cell.contains(' ')));
    if let Some(heading) = heading {
        let fault = format!(
            "\"{:.40}\" looks like a heading; if it is, change it to code, and otherwise add a first row that says code",
            heading.cell(0)
        );
        return Err(fault_in(heading.number, fault));
    }
    Ok(columns)
}

fn read_row(
    columns: &Columns<1>,
    row: &CsvRow,
) -> Result<(AccessCode, String, Option<u32>), String> {
    let Columns { required: [code], optional: uses, delimiter, .. } = columns;
    columns.check_row(row, |cells| !cells[*code].is_empty())?;
    let uses = uses.map(|at| row.cell(at)).filter(|cell| !cell.is_empty());
    let read_code = |cell: &str| {
        // No heading has a digit, and most codes do. An export gives every code a number of uses.
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        if !has_digit(cell) && !uses.is_some_and(has_digit) && CODE.is_called(cell) {
            return Err("looks like a second header; delete the row, or give it a number of uses");
        }
        // An apostrophe tells a spreadsheet to keep a number's zeros, and some save it.
        let digits =
            cell.strip_prefix('\'').filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
        let text = meant_text(digits.unwrap_or(cell), check_code)?;
        Ok((AccessCode::new(&text)?, text.into_owned()))
    };
    let (id, code) = columns.read_cell("code", row.cell(*code), read_code)?;
    let count = |cell: &str| {
        let count = u32::try_from(
            Score::parse(cell, *delimiter == b',').map_err(|_| NOT_A_COUNT)?.points(),
        )
        .ok();
        count.filter(|count| *count <= MAX_COUNT).ok_or(NOT_A_COUNT)
    };
    let uses = uses.map(|cell| columns.read_cell("uses", cell, count)).transpose()?;
    Ok((id, code, uses))
}

/// The rows that go under [`HEADER`].
pub fn write(codes: impl Iterator<Item = ListedCode>) -> String {
    let cells = |ListedCode { code, uses }| [marked_as_meant(code, check_code), uses.to_string()];
    spreadsheet::to_csv(codes.map(cells))
}
