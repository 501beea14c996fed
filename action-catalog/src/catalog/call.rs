//! Strict parsing, in three steps: JSON without duplicate keys, the action's schema, then its own types.
//!
//! Strictness lives here and not in users' derives, which ignore unknown fields unless told otherwise, and
//! take an array for a struct even then.

use serde_json::Value;

use super::Catalog;
use crate::shape::quoted_list;
use crate::view::either;
use crate::{ParseError, ParseErrorKind};

const FORM: &str = r#"a call is {"action": NAME, "arguments": {…}}"#;

pub(crate) fn whole<C: Catalog>(mut call: Value) -> Result<C, ParseError> {
    let refuse = |kind, fault: &str| ParseError::new(kind, format_args!("{fault}; {FORM}"));
    let fields =
        call.as_object_mut().ok_or_else(|| refuse(ParseErrorKind::WrongType, "expected an object"))?;
    let (mut name, mut arguments) = (None, None);
    for (key, value) in fields {
        match key.as_str() {
            "action" => name = Some(value),
            "arguments" => arguments = Some(value),
            _ => return Err(refuse(ParseErrorKind::UnknownField, "unknown field")),
        }
    }
    let name = name.ok_or_else(|| refuse(ParseErrorKind::MissingField, "missing").inside("action"))?;
    let name = name
        .as_str()
        .ok_or_else(|| refuse(ParseErrorKind::WrongType, "expected a string").inside("action"))?;
    let arguments =
        arguments.ok_or_else(|| refuse(ParseErrorKind::MissingField, "missing").inside("arguments"))?;
    pair(name, arguments)
}

pub(crate) fn pair<C: Catalog>(name: &str, arguments: &mut Value) -> Result<C, ParseError> {
    let Some((info, build)) = C::__table().find(name)? else {
        let names = quoted_list(C::actions()?.iter().map(|info| info.name));
        let advice = format_args!("unknown action; use one of {names}");
        return Err(ParseError::new(ParseErrorKind::UnknownAction, advice).inside("action"));
    };
    let call = info.arguments.check(arguments).and_then(|()| {
        let call = build(&info.arguments, arguments)?;
        either!(call, action => action.validate())
            .map_err(|rule| ParseError::new(ParseErrorKind::InvalidValue, rule))?;
        Ok(call)
    });
    call.map_err(|error| error.inside("arguments"))
}
