//! What a component's object and classes show of its input, without opening it. The other half is
//! `Survey.java`.

use super::class_path::holds;
use super::code::JavaCode;
use super::import::query;
use super::wire::Parts;
use crate::topology::Value;

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The Kafka topics that its fields name.
    pub topics: Vec<String>,
    /// The DRPC function that it serves.
    pub function: Option<String>,
    samples: Value,
}

impl Survey {
    /// Values of the class that it expects in a tuple's field; none if text will do.
    pub fn samples(&self, field: &str, position: usize) -> &[Value] {
        let named = self.samples.part(field).items();
        if named.is_empty() { self.samples.part(&position.to_string()).items() } else { named }
    }
}

impl JavaCode {
    /// By component. It is only advice, so one that cannot be looked at is left out.
    pub(crate) fn survey(&self) -> Vec<(String, Survey)> {
        let latin_1 = |bytes: &Vec<u8>| String::from_iter(bytes.iter().map(|&it| char::from(it)));
        let (ids, objects): (Vec<_>, Vec<_>) =
            self.serialized.lock().iter().map(|(id, it)| (id.clone(), latin_1(it).into())).unzip();
        let survey = |told: Value| Survey {
            topics: told.part("topics").texts(),
            function: told.part("function").as_str().map(str::to_owned),
            samples: told.part("samples").clone(),
        };
        let answers = query(self, "survey", objects).unwrap_or_default();
        ids.into_iter().zip(answers).filter_map(|(id, it)| Some((id, survey(it.ok()?)))).collect()
    }

    pub(crate) fn has_kafka_clients(&self) -> bool {
        let class = "org/apache/kafka/clients/consumer/KafkaConsumer.class";
        self.class_path().iter().any(|entry| holds(entry, &[class]))
    }
}
