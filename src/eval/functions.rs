//! The host's operations on values: property access, string interpolation, and built-in functions
//! such as `fn::join`.
//!
//! An unknown argument is not an error. It yields an unknown result whose fingerprint depends on
//! the function and its arguments, so equal calls still compare equal.

use super::delivered::UnknownSource;
use super::{Content, DeliveredValue, Fingerprint, Marks, print};
use crate::config::{Primitive, Release, Step};
use crate::program::Function;
use crate::text::{Table, shorten};
use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

/// Values of up to this many bytes are always computed, and are not cached.
const MAX_UNBUDGETED_SIZE: u64 = 1024;
/// The total bytes of larger values that are computed. Later results are unknown. The limit is
/// needed because a chain of variables can double a string at each link.
const TEXT_BUDGET: u64 = 16 << 20;

/// Like Go's decoder, this accepts stray bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// A value, or the message of the failure that computing it causes.
type EvalResult = Result<DeliveredValue, String>;

/// Evaluates paths, interpolation and built-in functions as one release of the host does.
pub(crate) struct FunctionEvaluator {
    release: Release,
    /// The remaining bytes of `TEXT_BUDGET`.
    budget: u64,
    /// Cached results for large arguments. The function is `None` for printing into a string.
    results: HashMap<(Option<Function>, Fingerprint), EvalResult>,
    /// Cached results of `with_secrets_lost`.
    without_secrets: HashMap<Fingerprint, DeliveredValue>,
}

impl FunctionEvaluator {
    pub fn new(release: Release) -> Self {
        let (results, without_secrets) = Default::default();
        Self { release, budget: TEXT_BUDGET, results, without_secrets }
    }

    /// True if a value of `size` bytes may be computed. A large one is deducted from the budget.
    fn try_spend_budget(&mut self, size: u64) -> bool {
        size <= MAX_UNBUDGETED_SIZE
            || self.budget.checked_sub(size).map(|left| self.budget = left).is_some()
    }

    /// Returns the value at `path`. A missing map field is null, as in Pulumi.
    pub fn follow_path(&self, value: &DeliveredValue, path: &[Step]) -> EvalResult {
        path.iter().try_fold(value.clone(), |value, step| self.follow_step(&value, step))
    }

    /// Returns the value at `path`, or a `FAILED` value if the path is invalid. For callers that do
    /// not need the message, because the failure has been recorded already.
    pub fn follow_path_or_failed(&self, whole: &DeliveredValue, path: &[Step]) -> DeliveredValue {
        self.follow_path(whole, path)
            .unwrap_or_else(|_| DeliveredValue::failed((whole.fingerprint(), path)))
    }

    /// Calls a function, and returns a `FAILED` value instead of an error message.
    pub fn call_or_failed(
        &mut self,
        function: Function,
        arguments: &[DeliveredValue],
    ) -> DeliveredValue {
        self.call(function, arguments).unwrap_or_else(|_| failed_call(function, arguments))
    }

    fn follow_step(&self, value: &DeliveredValue, step: &Step) -> EvalResult {
        let may_have_part = value.has_mark(Marks::OVERRIDABLE)
            || matches!(value.content(), Content::Unknown(_) | Content::Resource(_));
        let part = match (value.part(step), value.content(), step) {
            (Some(part), ..) => part.clone(),
            _ if may_have_part => {
                let unknown =
                    DeliveredValue::unknown(UnknownSource::Part(value.fingerprint(), step), None);
                return Ok(unknown.computed_from(std::slice::from_ref(value)));
            }
            (None, Content::Map(_), Step::Field(_)) => DeliveredValue::null(),
            (None, Content::List(items), Step::Index(index)) => {
                return Err(format!("there is no item {index} in a list of {}", items.len()));
            }
            (None, _, Step::Index(index)) => {
                return Err(format!("{} has no item {index}", value.describe()));
            }
            (None, _, Step::Field(name)) => {
                return Err(format!("{} has no field `{}`", value.describe(), shorten(name)));
            }
        };
        Ok(part.taken_from(value))
    }

    /// Replaces each secret nested in a config list or map with `{}`, as older hosts do.
    pub(super) fn with_secrets_lost(&mut self, value: DeliveredValue) -> DeliveredValue {
        fn drop_secrets(part: &DeliveredValue) -> DeliveredValue {
            if part.has_mark(Marks::SECRET) {
                DeliveredValue::map(Table::with_capacity(0))
                    .with_marks(Marks::UNKNOWN | Marks::LOST_SECRET)
            } else {
                part.map_parts(drop_secrets)
            }
        }
        if value.has_mark(Marks::SECRET) || !value.contains_mark(Marks::SECRET) {
            return value;
        }
        self.without_secrets
            .entry(value.fingerprint())
            .or_insert_with(|| drop_secrets(&value))
            .clone()
    }

    /// Prints the values one after another into a string, as `"v${version}"` does.
    pub fn interpolate(&mut self, values: &[DeliveredValue]) -> DeliveredValue {
        let pieces: Vec<DeliveredValue> =
            values.iter().map(|value| self.stringify(value)).collect();
        let size = pieces.iter().fold(0, |sum: u64, piece| sum.saturating_add(piece.size()));
        let known =
            pieces.iter().all(|piece| piece.text().is_some()) && self.try_spend_budget(size);
        let text = known.then(|| pieces.iter().filter_map(DeliveredValue::text).collect());
        DeliveredValue::joined(&pieces, text).computed_from(values)
    }

    /// Converts a value to the string that interpolation inserts for it.
    fn stringify(&mut self, value: &DeliveredValue) -> DeliveredValue {
        if value.primitive() == Some(Primitive::String) {
            return value.clone();
        }
        let printed = self.compute_cached(None, std::slice::from_ref(value), || {
            let mut text = String::new();
            print::write_go_format(value, &mut text);
            Ok(DeliveredValue::string(text))
        });
        printed.unwrap_or_else(|_| DeliveredValue::failed(value.fingerprint()))
    }

    /// Runs `work`, and caches its result if the arguments are large. Returns an unknown value
    /// instead if an argument has an unknown part, or the budget is exhausted.
    fn compute_cached(
        &mut self,
        function: Option<Function>,
        arguments: &[DeliveredValue],
        work: impl FnOnce() -> EvalResult,
    ) -> EvalResult {
        let cache_key = (function, fingerprint_all(arguments));
        let size = arguments.iter().fold(0, |sum: u64, value| sum.saturating_add(value.size()));
        if let Some(result) = self.results.get(&cache_key) {
            return result.clone();
        } else if arguments.iter().any(|value| value.contains_mark(Marks::UNKNOWN))
            || !self.try_spend_budget(size)
        {
            let returns_text = !matches!(function, Some(Function::Split | Function::Length));
            return Ok(DeliveredValue::unknown(
                UnknownSource::Result(function, cache_key.1),
                returns_text.then_some(Primitive::String),
            ));
        }
        let result = work();
        if size > MAX_UNBUDGETED_SIZE {
            self.results.insert(cache_key, result.clone());
        }
        result
    }

    /// Calls a built-in function. A function that this release lacks evaluates to a plain map.
    pub fn call(&mut self, function: Function, arguments: &[DeliveredValue]) -> EvalResult {
        let result = match arguments {
            [argument] if !function.is_available_in(self.release) => {
                return Ok(call_as_map(function, argument));
            }
            // A single placeholder has supplied both arguments as a list.
            [pair] if function.takes_pair() && pair.items().len() == 2 => {
                return self.call(function, pair.items());
            }
            [_] if function.takes_pair() => Ok(unknown_result(function, arguments, None)),
            _ => self.compute(function, arguments),
        };
        match result {
            Ok(value) if matches!(function, Function::Secret | Function::Unsecret) => Ok(value),
            Ok(value) => Ok(arguments.iter().fold(value, DeliveredValue::with_secrecy_of)),
            Err(_)
                if arguments
                    .iter()
                    .any(|value| value.contains_mark(Marks::OVERRIDABLE | Marks::FAILED)) =>
            {
                Ok(unknown_result(function, arguments, None))
            }
            Err(reason) => Err(format!("`fn::{}` fails: {reason}", function.name())),
        }
    }

    fn select(&self, index: &DeliveredValue, choices: &DeliveredValue) -> EvalResult {
        match index.content() {
            Content::Unknown(_) => {
                Ok(unknown_result(Function::Select, &[index.clone(), choices.clone()], None))
            }
            Content::Number(_) if index.has_mark(Marks::GO_TYPED) => {
                Err("its index must not come from an alias of type Integer".to_owned())
            }
            Content::Number(number) if *number >= 0.0 && number.fract() == 0.0 => {
                let chosen = self.follow_step(choices, &Step::Index(*number as usize));
                let chosen = chosen.map_err(|reason| {
                    if index.is_never_shown() {
                        "its secret index is not in the list".to_owned()
                    } else {
                        reason
                    }
                });
                Ok(chosen?.computed_from(std::slice::from_ref(index)))
            }
            _ => Err(format!("its index must be a whole number, not {}", index.describe())),
        }
    }

    fn single_or_none(&self, list: &DeliveredValue) -> EvalResult {
        match list.content() {
            Content::List(items) if items.is_empty() && may_be_list(list) => {
                Ok(DeliveredValue::null())
            }
            Content::List(items) if items.len() > 1 => {
                Err(format!("the list has {} items", items.len()))
            }
            _ if may_be_list(list) => self.follow_step(list, &Step::Index(0)),
            _ => Err(not_a_list_error(list)),
        }
    }

    fn join(&mut self, delimiter: &DeliveredValue, items: &DeliveredValue) -> EvalResult {
        let empty = DeliveredValue::string("");
        let delimiter =
            if matches!(delimiter.content(), Content::Null) { &empty } else { delimiter };
        let cache_key =
            (Some(Function::Join), fingerprint_all(&[delimiter.clone(), items.clone()]));
        let joined = match self.results.get(&cache_key) {
            Some(known) => known.clone(),
            None if !may_be_list(items) => Err(not_a_list_error(items)),
            None if !items.is_structure() => Ok(unknown_result(
                Function::Join,
                &[delimiter.clone(), items.clone()],
                Some(Primitive::String),
            )),
            None => {
                let pieces = items.items().iter().flat_map(|item| [delimiter, item]);
                let pieces: Vec<DeliveredValue> = pieces.skip(1).cloned().collect();
                let checked = pieces.iter().chain([delimiter]).try_for_each(require_string);
                checked.map(|()| self.interpolate(&pieces).without_secrecy())
            }
        };
        if items.size() > MAX_UNBUDGETED_SIZE {
            self.results.insert(cache_key, joined.clone());
        }
        joined
    }

    /// Dispatches to the implementation of each function. Those that pass an argument through, such
    /// as `fn::select`, return early so that it keeps its own marks.
    fn compute(&mut self, function: Function, arguments: &[DeliveredValue]) -> EvalResult {
        let (Some(first), Some(last)) = (arguments.first(), arguments.last()) else {
            return Err("it has no argument".to_owned());
        };
        let release = self.release;
        let computed = match function {
            Function::Secret => return Ok(make_secret(first)),
            Function::Unsecret => return Ok(first.without_secrecy()),
            Function::Select => return self.select(first, last),
            Function::SingleOrNone => return self.single_or_none(first),
            Function::Join => self.join(first, last),
            Function::Split => {
                arguments.iter().try_for_each(require_string)?;
                self.compute_cached(Some(function), arguments, || Ok(split(first, last, release)))
            }
            Function::ToJson => self
                .compute_cached(Some(function), arguments, || to_json(first))
                .map(|text| text.with_json_data(first)),
            Function::ToBase64 => self.apply_to_text(function, first, to_base64),
            Function::FromBase64 => self.apply_to_text(function, first, from_base64),
            Function::Sha1 => self.apply_to_text(function, first, sha1),
            Function::Length if first.is_structure() => count_parts(first),
            Function::Length => self.apply_to_text(function, first, count_graphemes),
            Function::AssetArchive => Ok(call_as_map(function, first).with_marks(Marks::UNKNOWN)),
            Function::StringAsset
            | Function::FileAsset
            | Function::RemoteAsset
            | Function::FileArchive
            | Function::RemoteArchive => require_string(first)
                .map(|()| call_as_map(function, first).with_marks(Marks::UNKNOWN)),
            Function::ReadFile | Function::FileBase64 | Function::FileBase64Sha256 => {
                require_string(first)
                    .map(|()| unknown_result(function, arguments, Some(Primitive::String)))
            }
            Function::ResourceName | Function::ResourceType | Function::StackReference => {
                Ok(unknown_result(function, arguments, None))
            }
        };
        Ok(computed?.computed_from(arguments))
    }

    /// Applies `work` to the argument of a function that accepts one string.
    fn apply_to_text(
        &mut self,
        function: Function,
        value: &DeliveredValue,
        work: fn(&str) -> EvalResult,
    ) -> EvalResult {
        require_string(value)?;
        let text = value.text().unwrap_or_default();
        self.compute_cached(Some(function), std::slice::from_ref(value), || work(text))
    }
}

/// Returns the string that the host inserts for `value` in an interpolated string.
pub(crate) fn print_as_text(value: &DeliveredValue) -> DeliveredValue {
    FunctionEvaluator::new(Release::CURRENT).interpolate(std::slice::from_ref(value))
}

/// Returns the `FAILED` value that stands in for the result of a failed call.
pub(crate) fn failed_call(function: Function, arguments: &[DeliveredValue]) -> DeliveredValue {
    DeliveredValue::failed((function, fingerprint_all(arguments)))
}

/// Implements `fn::secret`. The host does not encrypt a null. The null is still marked `SECRET`,
/// since any value that later replaces it will be secret.
fn make_secret(value: &DeliveredValue) -> DeliveredValue {
    match value.content() {
        Content::Null => value.clone().with_marks(Marks::SECRET),
        _ => value.clone().with_marks(Marks::SECRECY),
    }
}

fn fingerprint_all(arguments: &[DeliveredValue]) -> Fingerprint {
    arguments
        .iter()
        .fold(Fingerprint::default(), |all, next| Fingerprint::of((all, next.fingerprint())))
}

fn unknown_result(
    function: Function,
    arguments: &[DeliveredValue],
    ty: Option<Primitive>,
) -> DeliveredValue {
    DeliveredValue::unknown(UnknownSource::Result(Some(function), fingerprint_all(arguments)), ty)
        .computed_from(arguments)
}

/// Returns the call as plain data: `{fn::name: argument}`.
fn call_as_map(function: Function, argument: &DeliveredValue) -> DeliveredValue {
    let key = format!("fn::{}", function.name());
    DeliveredValue::map(Table::from_iter([(key.into(), argument.clone())]))
}

/// True for a list that functions accept, and for an unknown value that could be one.
fn may_be_list(value: &DeliveredValue) -> bool {
    matches!(value.content(), Content::List(_) | Content::Unknown(None))
        && !value.has_mark(Marks::GO_TYPED)
}

fn not_a_list_error(value: &DeliveredValue) -> String {
    match value.content() {
        Content::List(_) => "the language host cannot use this kind of list here".to_owned(),
        _ => format!("it takes a list, not {}", value.describe()),
    }
}

/// Accepts a string, or an unknown value that could be one.
fn require_string(value: &DeliveredValue) -> Result<(), String> {
    match value.content() {
        Content::String(_) | Content::Unknown(None | Some(Primitive::String)) => Ok(()),
        _ => Err(format!("it takes a string, not {}", value.describe())),
    }
}

fn count_parts(structure: &DeliveredValue) -> EvalResult {
    if structure.has_mark(Marks::GO_TYPED) {
        return Err(not_a_list_error(structure));
    }
    Ok(DeliveredValue::number(structure.parts().count() as f64))
}

fn count_graphemes(text: &str) -> EvalResult {
    Ok(DeliveredValue::number(text.graphemes(true).count() as f64))
}

fn sha1(text: &str) -> EvalResult {
    Ok(DeliveredValue::string(sha1_smol::Sha1::from(text).digest().to_string()))
}

fn to_base64(text: &str) -> EvalResult {
    Ok(DeliveredValue::string(BASE64.encode(text)))
}

fn to_json(value: &DeliveredValue) -> EvalResult {
    let mut text = String::new();
    print::write_json(value, &mut text).ok_or("JSON has no NaN or infinity")?;
    Ok(DeliveredValue::string(text))
}

fn from_base64(text: &str) -> EvalResult {
    let bytes = BASE64.decode(text.replace(['\n', '\r'], "")).or(Err("the text is not Base64"))?;
    Ok(DeliveredValue::string(String::from_utf8(bytes).or(Err("the result is not UTF-8"))?))
}

fn split(delimiter: &DeliveredValue, text: &DeliveredValue, release: Release) -> DeliveredValue {
    let text = text.text().unwrap_or_default();
    let list = DeliveredValue::list(match delimiter.text().unwrap_or_default() {
        "" => text.split_inclusive(|_| true).map(DeliveredValue::string).collect(),
        delimiter => text.split(delimiter).map(DeliveredValue::string).collect(),
    });
    if release.has_early_host { list.with_marks(Marks::GO_TYPED) } else { list }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_json;

    fn call(function: Function, arguments: &str) -> String {
        let arguments = DeliveredValue::from(&parse_json(arguments).unwrap());
        let result = FunctionEvaluator::new(Release::CURRENT).call(function, arguments.items());
        result.map_or_else(|reason| reason, |value| value.to_short_text())
    }

    #[test]
    fn functions_compute_what_the_host_does() {
        for (function, arguments, result) in [
            (Function::Join, r#"["-", ["a", "b"]]"#, r#""a-b""#),
            (Function::Join, r#"[null, ["a", "b"]]"#, r#""ab""#),
            (
                Function::Join,
                r#"["", ["a", 1]]"#,
                "`fn::join` fails: it takes a string, not the number 1",
            ),
            (Function::Split, r#"["", "aé"]"#, r#"["a", "é"]"#),
            (Function::Split, r#"[",", ""]"#, r#"[""]"#),
            (Function::Select, "[1, [true, false]]", "false"),
            (
                Function::Select,
                "[2, [1, 2]]",
                "`fn::select` fails: there is no item 2 in a list of 2",
            ),
            (Function::ToBase64, r#"["hi"]"#, r#""aGk=""#),
            (Function::FromBase64, r#"["aGk=\n"]"#, r#""hi""#),
            (
                Function::FromBase64,
                r#"["/w=="]"#,
                "`fn::fromBase64` fails: the result is not UTF-8",
            ),
            (Function::Sha1, r#"[""]"#, r#""da39a3ee5e6b4b0d3255bfef95601890afd80709""#),
            (Function::Length, r#"["e\u0301"]"#, "1"),
            (Function::SingleOrNone, "[[]]", "null"),
            (Function::Secret, "[1]", "[secret]"),
            (Function::ReadFile, r#"["a"]"#, r#""[unknown]""#),
        ] {
            assert_eq!(call(function, arguments), result);
        }
    }

    #[test]
    fn text_with_an_unknown_piece_is_the_same_however_its_known_pieces_are_cut() {
        let mut functions = FunctionEvaluator::new(Release::CURRENT);
        let (unknown, text) =
            (DeliveredValue::unknown(UnknownSource::Builtin("cwd"), None), DeliveredValue::string);
        let cut = functions.interpolate(&[
            text("v"),
            DeliveredValue::number(1.5),
            text("-"),
            unknown.clone(),
        ]);
        assert_eq!(cut, functions.interpolate(&[text("v1.5-"), unknown.clone()]));
        assert_ne!(cut, functions.interpolate(&[text("v1.50-"), unknown]));
    }
}
