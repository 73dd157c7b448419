//! Collects the steps of one Pulumi run from a preview or an event stream.

use super::step::Step;
use crate::drift::json::{InputError, wrong_format_error};
use crate::text::OrderedMap;
use foldhash::HashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// One JSON document from Pulumi: either a whole preview or a single event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::drift) struct Document<'a> {
    #[serde(borrow)]
    steps: Option<Vec<Step<'a>>>,
    diagnostics: Option<Vec<Diagnostic>>,
    change_summary: Option<OrderedMap<String, usize>>,
    prelude_event: Option<IgnoredAny>,
    #[serde(borrow)]
    resource_pre_event: Option<Event<'a>>,
    #[serde(borrow)]
    res_outputs_event: Option<Event<'a>>,
    res_op_failed_event: Option<IgnoredAny>,
    diagnostic_event: Option<Diagnostic>,
    summary_event: Option<Summary>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow)]
    metadata: Step<'a>,
}

#[derive(Deserialize)]
struct Diagnostic {
    severity: Option<String>,
}

#[derive(Deserialize)]
struct Summary {
    result: Option<String>,
}

/// The steps of one `pulumi preview`, `up` or `refresh`.
#[derive(Default)]
pub(super) struct Run<'a> {
    /// The refresh steps, by URN. `old_state` is the state before the refresh. A preview may repeat
    /// that state as `new_state`.
    pub refreshes: OrderedMap<String, Step<'a>>,
    /// The steps that result from running the program.
    pub steps: Vec<Step<'a>>,
    /// The number of updates that a refresh's summary counts but no step describes.
    pub undetailed_count: usize,
    /// The URNs of refreshes that have started, and whose result event has not arrived yet.
    pending_refreshes: HashSet<String>,
    progress: RunProgress,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum RunProgress {
    #[default]
    NotStarted,
    Running,
    Ended,
}

impl Document<'_> {
    fn reports_failure(&self) -> bool {
        let mut diagnostics = self.diagnostics.iter().flatten().chain(&self.diagnostic_event);
        let result = self.summary_event.as_ref().and_then(|summary| summary.result.as_deref());
        diagnostics.any(|diagnostic| diagnostic.severity.as_deref() == Some("error"))
            || self.res_op_failed_event.is_some()
            || result.is_some_and(|text| text != "succeeded")
    }
}

impl<'a> Run<'a> {
    /// Reads the last run in `documents`; `pulumi up` prints two, a preview and then the update.
    /// Returns an error if a run failed or the last one was cut short.
    pub fn read(
        documents: impl Iterator<Item = Result<Document<'a>, InputError>>,
    ) -> Result<Self, InputError> {
        let mut run = Self::default();
        for document in documents {
            let document = document?;
            if document.reports_failure() {
                return Err("the preview failed, so its changes are incomplete; run it without `--json` to see why".to_owned());
            } else if document.steps.is_some() || document.change_summary.is_some() {
                run = Self::from_preview(document);
            } else {
                run.add_event(document);
            }
        }
        match run.progress {
            RunProgress::NotStarted => Err(wrong_format_error()),
            RunProgress::Running => {
                Err("the events end before Pulumi's summary, so the changes are incomplete"
                    .to_owned())
            }
            RunProgress::Ended => Ok(run),
        }
    }

    /// Builds a run from a preview. A preview of `pulumi refresh` lists its results as `update` and
    /// `delete` steps, and only where the provider gives a detailed diff. Those steps are stored as
    /// refreshes.
    fn from_preview(preview: Document<'a>) -> Self {
        let (refreshes, others): (Vec<Step>, Vec<Step>) =
            preview.steps.into_iter().flatten().partition(|step| step.op == "refresh");
        let refreshes = refreshes.into_iter().map(|step| (step.urn.clone(), step)).collect();
        let mut run = Self { refreshes, progress: RunProgress::Ended, ..Self::default() };
        let is_refresh_result = |step: &Step| {
            matches!(&*step.op, "update" | "delete")
                && !step.is_stack()
                && !run.refreshes.contains_key(&step.urn)
        };
        if run.refreshes.is_empty() || !others.iter().all(is_refresh_result) {
            return Self { steps: others, ..run };
        }
        let updates =
            preview.change_summary.and_then(|map| map.get("update").copied()).unwrap_or(0);
        run.undetailed_count =
            updates.saturating_sub(others.iter().filter(|step| step.op == "update").count());
        run.refreshes.extend(others.into_iter().map(|step| (step.urn.clone(), step)));
        run
    }

    fn add_event(&mut self, event: Document<'a>) {
        if event.prelude_event.is_some() {
            *self = Self { progress: RunProgress::Running, ..Self::default() };
        } else if event.summary_event.is_some() {
            self.progress = RunProgress::Ended;
        } else if let Some(Event { metadata: step }) = event.resource_pre_event {
            self.progress = RunProgress::Running;
            if step.op == "refresh" {
                _ = self.pending_refreshes.insert(step.urn)
            } else {
                self.steps.push(step)
            }
        } else if let Some(Event { metadata: step }) = event.res_outputs_event
            && (self.pending_refreshes.remove(&step.urn) || step.op == "refresh")
        {
            self.refreshes.insert(step.urn.clone(), step);
        }
    }
}
