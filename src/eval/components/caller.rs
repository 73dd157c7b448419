//! What a local component gets from the program that uses it.

use crate::config::{Declaration, Step};
use crate::eval::{Config, Content, DeliveredValue, Failure, FunctionEvaluator, Marks, parameter};

pub(in crate::eval) struct Caller<'c, 'a> {
    /// The config of the stack that is deployed. Components at every depth read this one.
    pub config: &'c Config<'a>,
    /// The `properties` of the resource that uses the component, as the component receives them.
    pub properties: Option<DeliveredValue>,
}

impl Caller<'_, '_> {
    /// Returns the value of a component's input. The host evaluates one that the caller omits like
    /// a `configuration:` entry, so a stack's key of the same name overrides the `default`.
    pub fn input(
        &self,
        declaration: &Declaration<'_>,
        default: Option<DeliveredValue>,
    ) -> Result<DeliveredValue, Box<Failure>> {
        let functions = FunctionEvaluator::new(self.config.release);
        let path = [Step::Field(declaration.spelling.into())];
        let given = self.properties.as_ref().and_then(|all| functions.follow_path(all, &path).ok());
        match given.filter(|value| !matches!(value.content(), Content::Null)) {
            Some(value) if declaration.is_secret() => Ok(value.with_marks(Marks::SECRECY)),
            Some(value) => Ok(value),
            None => parameter::evaluate(self.config, declaration, default),
        }
    }
}
