//! Builds calls of Pulumi's built-in functions, as values that can be written into a program.

use crate::text::Text;
use crate::yaml::Value;

/// Builds `{fn::<function>: argument}`.
pub(crate) fn call(function: &str, argument: Value) -> Value {
    Value::map([(Text::from_iter(["fn::", function]), argument)])
}

/// Builds `{fn::select: [index, choices]}`.
pub(crate) fn select(index: u8, choices: Value) -> Value {
    call("select", Value::List(vec![Value::Number(index.into()), choices]))
}

/// Builds the expression for one piece of `text`, once it is split at `delimiter`.
pub(crate) fn piece(index: u8, delimiter: &str, text: Value) -> Value {
    select(index, split(Value::string(delimiter), text))
}

pub(crate) fn split(delimiter: Value, text: Value) -> Value {
    call("split", Value::List(vec![delimiter, text]))
}

pub(super) fn join(parts: Vec<Value>) -> Value {
    call("join", Value::List(vec![Value::string(""), Value::List(parts)]))
}
