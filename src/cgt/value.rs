//! A value outside any store.

use super::{Dyadic, Halt, Id, Store};
use crate::rules::{ByColor, Color};
use rustc_hash::FxHashMap;

/// A number, or the places of each side's options among the forms before it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Number(Dyadic),
    Options([Vec<usize>; 2]),
}

/// Each form that it holds, once, and itself last. Equal values have equal lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value(Vec<Form>);

impl Value {
    pub fn forms(&self) -> &[Form] {
        &self.0
    }
}

impl Store {
    pub fn export(&self, id: Id) -> Value {
        let mut forms = Vec::new();
        self.list(id, &mut forms, &mut FxHashMap::default());
        Value(forms)
    }

    fn list(&self, id: Id, forms: &mut Vec<Form>, places: &mut FxHashMap<Id, usize>) -> usize {
        if let Some(&place) = places.get(&id) {
            return place;
        }
        let form = self.as_number(id).map(Form::Number).unwrap_or_else(|| {
            Form::Options(Color::BOTH.map(|side| {
                self.options(id, side).iter().map(|&id| self.list(id, forms, places)).collect()
            }))
        });
        places.insert(id, forms.len());
        forms.push(form);
        forms.len() - 1
    }

    pub fn import(&mut self, value: &Value) -> Result<Id, Halt> {
        self.build(&value.0, Self::intern)
    }

    /// The last of any forms, each of which `make` turns into a value.
    pub fn build(
        &mut self,
        forms: &[Form],
        mut make: impl FnMut(&mut Self, ByColor<Vec<Id>>) -> Result<Id, Halt>,
    ) -> Result<Id, Halt> {
        let damaged = || Halt::Text("the value is damaged".into());
        let mut ids: Vec<Id> = Vec::with_capacity(forms.len());
        for form in forms {
            ids.push(match form {
                Form::Number(number) => self.number(*number)?,
                Form::Options(sides) => {
                    let find = |&place: &usize| ids.get(place).copied().ok_or_else(damaged);
                    let [left, right] = sides
                        .each_ref()
                        .map(|side| side.iter().map(find).collect::<Result<_, _>>());
                    make(self, ByColor([left?, right?]))?
                }
            });
        }
        ids.pop().ok_or_else(damaged)
    }
}
