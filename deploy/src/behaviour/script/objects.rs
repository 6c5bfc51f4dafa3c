//! Whether code may put into its message something that is more than data.
//!
//! Packing keeps an object's own values, and the types in [`PLAIN`]. It loses methods, getters and prototypes, and what
//! a `URL` or an `Error` holds. Where such an object goes cannot be followed, so it is enough that the code makes one.

use super::names::Syntax;

/// What these construct is the same after packing. So is any typed array.
const PLAIN: [&str; 9] =
    ["Array", "ArrayBuffer", "Buffer", "DataView", "Date", "Map", "Object", "RegExp", "Set"];
const RESHAPING: [&str; 4] = ["defineProperty", "defineProperties", "setPrototypeOf", "__proto__"];

impl Syntax<'_> {
    pub fn makes_an_object(&self, item: usize) -> bool {
        let node = self.items[item].node;
        match self.kind(item) {
            "new_expression" => {
                let class = node.child_by_field_name("constructor").map_or("", |class| self.text(class));
                let is_typed_array =
                    class.ends_with("Array") && class.contains(|letter: char| letter.is_ascii_digit());
                !(PLAIN.contains(&class) || is_typed_array || class == "Promise" || self.is_used_up(item))
            }
            "method_definition" => self.kind(self.parent(item)) == "object",
            "arrow_function" | "function_expression" => {
                let target = self.items[self.parent(item)].node.child_by_field_name("left");
                self.fills(item, "value", "pair")
                    || target.is_some_and(|target| target.kind() != "identifier")
            }
            "property_identifier" => RESHAPING.contains(&self.text(node)),
            "member_expression" => self.text(node) == "Object.create",
            "identifier" => self.text(node) == "Symbol",
            _ => false,
        }
    }

    /// Whether a new object is at once read, thrown or reported, and so cannot be kept.
    fn is_used_up(&self, item: usize) -> bool {
        let parent = self.parent(item);
        let callee = self.items[self.parent(parent)].node.child_by_field_name("function");
        let is_reported =
            callee.is_some_and(|callee| matches!(self.text(callee), "node.error" | "node.done" | "reject"));
        self.items[item].field == "object" || self.kind(parent) == "throw_statement" || is_reported
    }
}
