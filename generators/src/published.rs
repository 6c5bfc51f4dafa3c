//! The shapes of published benchmark applications.
//!
//! None publishes bytes out for each byte in, or a memory cost, so every figure here is marked as assumed.
//! Where a project gives records out for each record in, that stands in for the selectivity.

use fogcut_solver::{Application, Error, Operator, OperatorFigure, Sink, Source};

use crate::random::Random;

pub(crate) struct Published {
    pub name: &'static str,
    pub credit: &'static str,
    /// Each node as `name<input,input`, the last being the sink. An input that is no node is a source.
    nodes: &'static str,
    record_ratios: &'static [(&'static str, f64)],
}

const RIOT: &str = "RIoTBench (Shukla, Chaturvedi and Simmhan, 2017)";
const DSP: &str = "DSPBench (GMAP, IEEE Access, 2020)";

const fn shape(
    name: &'static str,
    credit: &'static str,
    nodes: &'static str,
    record_ratios: &'static [(&'static str, f64)],
) -> Published {
    Published { name, credit, nodes, record_ratios }
}

#[rustfmt::skip]
pub(crate) const PUBLISHED: &[Published] = &[
    shape("riot-etl", RIOT, "senml_parse<source range_filter<senml_parse bloom_filter<range_filter \
        interpolate<bloom_filter join<interpolate annotate<join csv_to_senml<annotate \
        mqtt_publish<csv_to_senml sink<mqtt_publish", &[]),
    shape("riot-stats", RIOT, "senml_parse<source block_average<senml_parse kalman<senml_parse \
        distinct_count<senml_parse sliding_linreg<kalman plot<block_average,sliding_linreg,distinct_count \
        blob_upload<plot sink<blob_upload", &[("block_average", 0.1), ("plot", 0.05)]),
    shape("riot-pred", RIOT, "senml_parse<source blob_download<mqtt_subscribe \
        decision_tree<senml_parse,blob_download linreg<senml_parse,blob_download block_average<senml_parse \
        error_estimate<linreg,block_average mqtt_publish<error_estimate,decision_tree sink<mqtt_publish",
        &[("block_average", 0.1)]),
    shape("riot-train", RIOT, "table_range_query<timer linreg_train<table_range_query \
        annotate<table_range_query tree_train<annotate blob_upload<linreg_train,tree_train \
        mqtt_publish<blob_upload sink<mqtt_publish", &[("tree_train", 0.01), ("linreg_train", 1.0 / 300.0)]),
    shape("dsp-smart-grid", DSP, "sliding_window<source house_load<source plug_load<source \
        global_median<sliding_window plug_median<sliding_window outlier_detector<global_median,plug_median \
        sink<outlier_detector,house_load,plug_load", &[]),
    shape("dsp-sentiment", DSP, "classifier<source sink<classifier", &[]),
    shape("dsp-traffic", DSP, "map_matcher<source speed_calculator<map_matcher sink<speed_calculator", &[]),
    shape("dsp-spikes", DSP, "moving_average<source spike_detector<moving_average sink<spike_detector", &[]),
    shape("dsp-machine-outlier", DSP, "scorer<source anomaly_scorer<scorer alert_trigger<anomaly_scorer \
        sink<alert_trigger", &[]),
    shape("dsp-word-count", DSP, "splitter<source counter<splitter sink<counter", &[]),
    shape("dsp-logs", DSP, "volume_counter<source status_counter<source geo_finder<source \
        geo_stats<geo_finder sink<volume_counter,status_counter,geo_stats", &[]),
    shape("dsp-clicks", DSP, "repeats<source total_stats<repeats geography<source geo_stats<geography \
        sink<total_stats,geo_stats", &[]),
    shape("dsp-voip", DSP, "variation<source ecr<variation rcr<variation encr<variation ecr24<variation \
        ct24<variation global_acd<variation fofir<rcr,ecr url<encr,ecr acd<ecr24,ct24,global_acd \
        scorer<fofir,url,acd sink<scorer", &[]),
    shape("yahoo", "the Yahoo streaming benchmark", "deserialize<ads filter_view<deserialize \
        project<filter_view redis_join<project campaign_window<redis_join sink<campaign_window",
        &[("filter_view", 1.0 / 3.0)]),
];

pub(crate) fn find(name: &str) -> Option<&'static Published> {
    PUBLISHED.iter().find(|application| application.name == name)
}

impl Published {
    pub fn draw(&self, random: &mut Random) -> Result<Application, Error> {
        let mut nodes: Vec<(&str, &str)> =
            self.nodes.split(' ').filter_map(|node| node.split_once('<')).collect();
        let mut sources: Vec<&str> = nodes.iter().flat_map(|node| node.1.split(',')).collect();
        sources.retain(|name| nodes.iter().all(|node| node.0 != *name));
        sources.sort_unstable();
        sources.dedup();
        let sink = nodes.pop().map(|(name, inputs)| Sink::new(name, inputs.split(',')));
        let operator = |(name, inputs): (&str, &str)| {
            let ratio = self.record_ratios.iter().find(|ratio| ratio.0 == name);
            let selectivity = ratio.map_or_else(|| random.figure(0.2, 0.9), |ratio| ratio.1);
            let mut operator =
                Operator::new(name, inputs.split(',')).selectivity(selectivity).cost(random.figure(1.0, 4.0));
            operator.assumed = vec![OperatorFigure::Selectivity, OperatorFigure::Cost];
            operator
        };
        Application::new(sources.into_iter().map(Source::new), nodes.into_iter().map(operator), sink)
    }
}
