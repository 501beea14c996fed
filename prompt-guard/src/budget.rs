//! Shares the caps among a prompt's fields.
//!
//! Sizes do not add up: escapes at a seam add bytes, and tokens merge across one. So nothing is predicted. A draft is
//! measured, its largest fields give up what is too much, and the next draft is measured again.

use std::ops::Range;

use crate::cap::{Cap, Caps, Meter, Unit};
use crate::cut::long_lines;
use crate::draft::Draft;
use crate::error::RenderError;
use crate::field::{Body, Field, Lacking, Room};

/// After this many drafts each takes off twice as much extra as the last, so that any token counter comes to an end.
const EXACT_DRAFTS: u32 = 4;

pub(crate) struct Budget<'a> {
    caps: Caps,
    meter: &'a Meter,
    rooms: Vec<Room>,
    drafts: u32,
    /// The error to give if a field turns out to have too little room.
    last_squeezed_by: RenderError,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(caps: Caps, meter: &'a Meter, fields: usize) -> Self {
        let room = Room { whole: caps.field.and(caps.total), line: caps.line };
        let last_squeezed_by =
            if room.whole == caps.total { RenderError::TotalCap } else { RenderError::FieldCap };
        Self { caps, meter, rooms: vec![room; fields], drafts: 0, last_squeezed_by }
    }

    pub(crate) fn cut<'f>(&self, fields: &'f [Field<'_>]) -> Result<Vec<Body<'f>>, RenderError> {
        let cut = |(field, &room): (&'f Field<'_>, &Room)| {
            field.cut_to(room, self.meter).map_err(|lacking| match lacking {
                Lacking::Line => RenderError::LineCap,
                Lacking::Whole => self.last_squeezed_by.clone(),
            })
        };
        fields.iter().zip(&self.rooms).map(cut).collect()
    }

    /// Whether `draft` is within every cap. If it is not, some field has less room for the next one.
    pub(crate) fn accepts(&mut self, draft: &Draft) -> Result<bool, RenderError> {
        self.drafts += 1;
        Ok(self.lines_fit(draft)? && self.fields_fit(draft)? && self.total_fits(draft)?)
    }

    fn lines_fit(&mut self, draft: &Draft) -> Result<bool, RenderError> {
        let lines = long_lines(&draft.text, self.caps.line, self.meter);
        let mut cuts = Vec::new();
        for line in &lines {
            let excess = self.meter.excess(&draft.text[line.clone()], self.caps.line);
            let shares = excess.and_then(|excess| self.share(draft, line.clone(), excess, |room| room.line));
            cuts.extend(shares.ok_or(RenderError::LineCap)?);
        }
        for (index, cap) in cuts {
            self.rooms[index].line = self.rooms[index].line.and(cap);
        }
        Ok(lines.is_empty())
    }

    fn fields_fit(&mut self, draft: &Draft) -> Result<bool, RenderError> {
        draft.spans.iter().try_fold(true, |all_fit, span| {
            let fits =
                self.stretch_fits(draft, span.with_fence.clone(), self.caps.field, RenderError::FieldCap);
            Ok(fits? && all_fit)
        })
    }

    fn total_fits(&mut self, draft: &Draft) -> Result<bool, RenderError> {
        self.stretch_fits(draft, 0..draft.text.len(), self.caps.total, RenderError::TotalCap)
    }

    /// Fails with `error` if the stretch would be past `cap` even without its fields.
    fn stretch_fits(
        &mut self,
        draft: &Draft,
        stretch: Range<usize>,
        cap: Cap,
        error: RenderError,
    ) -> Result<bool, RenderError> {
        let Some(excess) = self.meter.excess(&draft.text[stretch.clone()], cap) else { return Ok(true) };
        for (index, cap) in
            self.share(draft, stretch, excess, |room| room.whole).ok_or_else(|| error.clone())?
        {
            self.rooms[index].whole = self.rooms[index].whole.and(cap);
        }
        self.last_squeezed_by = error;
        Ok(false)
    }

    /// New caps for those fields in `stretch` that have to shrink for it to lose `excess`.
    fn share(
        &self,
        draft: &Draft,
        stretch: Range<usize>,
        (unit, excess): (Unit, usize),
        current: fn(&Room) -> Cap,
    ) -> Option<Vec<(usize, Cap)>> {
        // Escapes at a seam can take a field past its room, and the new cap has to be below the old one.
        let size = |index: usize, part: Range<usize>| {
            self.meter.size(&draft.text[part], unit).min(current(&self.rooms[index]).get(unit))
        };
        let sizes: Vec<_> =
            draft.fields_in(stretch).map(|(index, part)| (index, size(index, part))).collect();
        let extra = 2_usize.saturating_pow(self.drafts.saturating_sub(EXACT_DRAFTS)) - 1;
        let level = fair_level(sizes.iter().map(|&(_, size)| size).collect(), excess.saturating_add(extra))?;
        let too_large = sizes.into_iter().filter(|&(_, size)| size > level);
        Some(too_large.map(|(index, _)| (index, Cap::of(unit, level))).collect())
    }
}

/// The highest level such that cutting all `sizes` down to it saves `excess`. Sizes below it lose nothing.
fn fair_level(mut sizes: Vec<usize>, excess: usize) -> Option<usize> {
    sizes.sort_unstable();
    let mut left = sizes.iter().fold(0_usize, |sum, &size| sum.saturating_add(size)).checked_sub(excess)?;
    for (served, &size) in sizes.iter().enumerate() {
        let equal_share = left / (sizes.len() - served);
        if size > equal_share {
            return Some(equal_share);
        }
        left -= size;
    }
    None
}
