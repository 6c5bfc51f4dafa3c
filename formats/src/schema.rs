//! The JSON Schemas. They are stored, so that no public type has to implement a schema library's traits.

/// The JSON Schema of a problem file.
pub const PROBLEM_SCHEMA: &str = include_str!("../schemas/problem.schema.json");

/// The JSON Schema of a plan file.
pub const PLAN_SCHEMA: &str = include_str!("../schemas/plan.schema.json");

#[cfg(test)]
mod tests {
    use schemars::schema_for;

    use crate::plan::PlanShape;
    use crate::problem::shape::ProblemShape;

    #[test]
    fn the_stored_schemas_are_those_of_the_types() {
        for (stored, schema) in
            [(super::PROBLEM_SCHEMA, schema_for!(ProblemShape)), (super::PLAN_SCHEMA, schema_for!(PlanShape))]
        {
            let derived = format!("{:#}\n", schema.as_value());
            assert!(stored == derived, "the file in formats/schemas should be:\n{derived}");
        }
    }
}
