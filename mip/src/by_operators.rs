//! A variable for each site and operator. It needs no list of cuts, and cannot state a deadline.
//!
//! A legal cut's traffic is what the sources emit, plus what each member emits less what it reads. That is linear
//! in the variables, so edges need none of their own. Only `send_once` adds some, for a sender whose readers' shares
//! add up to more than its whole output.

use std::collections::{BTreeSet, HashMap};

use fogcut_solver::{Application, Cut, Edge, Flows, NodeId, Problem, Resource, is_legal};

use crate::block::{Block, Column, Row, Rule, Variable};

/// An operator that needs more than this many times a site's capacity is ruled out there.
const CLEARLY_OVER: f64 = 1.0 + 1e-9;

/// What a column adds at one site, or what the site uses when all its columns are 0.
#[derive(Clone, Copy, Default)]
struct Use {
    /// The memory that grows with the rates, and that which does not.
    windows: f64,
    footprint: f64,
    /// Its work at the site, without sending, and in the cloud.
    cpu: f64,
    cloud_cpu: f64,
    traffic: f64,
    /// The cores that the `send_time` of that traffic takes.
    sending: f64,
}

impl Use {
    fn send(&mut self, application: &Application, sender: NodeId, traffic: f64) {
        self.traffic += traffic;
        self.sending += traffic * application.send_work(sender);
    }
}

/// A sender that puts either its whole output on the link, or its cloud readers' shares if those are less.
struct FanOut {
    sender: NodeId,
    /// By index.
    edges: Vec<usize>,
}

/// What all sites' blocks have in common. A block's first columns are the candidates, in order.
pub(crate) struct Operators {
    /// The operators that a site may run.
    candidates: Vec<usize>,
    /// Pairs of columns: an operator's, and that of one which it reads.
    precedence: BTreeSet<(usize, usize)>,
    /// The edges that can leave a site, but for those of the fan-outs.
    plain_edges: Vec<Edge>,
    fan_outs: Vec<FanOut>,
}

fn is_local_sink(application: &Application, node: NodeId) -> bool {
    matches!(node, NodeId::Sink(sink) if application.sinks()[sink].local)
}

impl Operators {
    pub fn new(problem: &Problem) -> Self {
        let application = problem.application();
        let candidates = application.largest_cut().operators().collect();
        let mut shared =
            Self { candidates, precedence: BTreeSet::new(), plain_edges: Vec::new(), fan_outs: Vec::new() };
        let mut outputs: HashMap<NodeId, Vec<usize>> = HashMap::new();
        for (index, edge) in application.edges().iter().enumerate() {
            shared.precedence.extend(shared.column_of(edge.to).zip(shared.column_of(edge.from)));
            if application.is_at_site(edge.from, application.largest_cut())
                && !is_local_sink(application, edge.to)
            {
                outputs.entry(edge.from).or_default().push(index);
            }
        }
        for sender in application.nodes() {
            let edges = outputs.remove(&sender).unwrap_or_default();
            let each = edges.iter().map(|&index| application.edges()[index]);
            if problem.send_once() && each.clone().map(|edge| edge.share).sum::<f64>() > 1.0 {
                shared.fan_outs.push(FanOut { sender, edges });
            } else {
                shared.plain_edges.extend(each);
            }
        }
        shared
    }

    fn column_of(&self, node: NodeId) -> Option<usize> {
        self.candidates.binary_search(&node.operator()?).ok()
    }

    pub fn block(&self, problem: &Problem, site: usize) -> Block {
        let application = problem.application();
        let flows = application.flows(&problem.source_rates([site]));
        let (base, mut uses) = self.uses(application, &flows);
        let mut block = Block { site, ..Block::default() };
        for (&operator, used) in self.candidates.iter().zip(&uses) {
            let is_busy = flows.load(operator) > 0.0;
            let is_lacking = is_busy
                && application.operators()[operator].lacks(problem.sites().at(site).has).next().is_some();
            let fixed = if application.smallest_cut().contains(operator) {
                block.rows.extend(is_lacking.then(|| {
                    Row::at_most(Rule::Hardware { operator }, vec![(block.columns.len(), 1.0)], 0.0)
                }));
                Some(true)
            } else {
                // Left in, an operator that is too large would only add a huge coefficient.
                (is_lacking || is_too_large(problem, site, used)).then_some(false)
            };
            block.columns.push(Column { fixed, ..Column::new(Variable::RunsOperator(operator)) });
        }
        block.rows.extend(self.precedence_rows());
        for fan_out in &self.fan_outs {
            self.add_fan_out(application, &flows, fan_out, &mut block, &mut uses);
        }
        price_and_limit(problem, &mut block, base, &uses);
        self.charge_move(problem, &mut block);
        block
    }

    /// What a site uses with no operator, and what each candidate adds.
    fn uses(&self, application: &Application, flows: &Flows) -> (Use, Vec<Use>) {
        let cores = |operator: usize| {
            application.operators()[operator].speed.map_or(0.0, |speed| flows.load(operator) / speed)
        };
        let own_use = |&operator: &usize| {
            let figures = &application.operators()[operator];
            let load = flows.load(operator);
            Use {
                windows: load * figures.window * figures.cost.unwrap_or(0.0),
                footprint: if load > 0.0 { figures.footprint } else { 0.0 },
                cpu: cores(operator),
                cloud_cpu: -cores(operator),
                ..Use::default()
            }
        };
        let mut uses: Vec<Use> = self.candidates.iter().map(own_use).collect();
        let mut base =
            Use { cloud_cpu: (0..application.operators().len()).map(cores).sum(), ..Use::default() };
        for edge in &self.plain_edges {
            let sender = self.column_of(edge.from).map_or(&mut base, |sender| &mut uses[sender]);
            sender.send(application, edge.from, flows.carried(edge));
            if let Some(reader) = self.column_of(edge.to) {
                uses[reader].send(application, edge.from, -flows.carried(edge));
            }
        }
        (base, uses)
    }

    /// Adds a column for sending the whole output, and one for sending each edge's share instead.
    fn add_fan_out(
        &self,
        application: &Application,
        flows: &Flows,
        fan_out: &FanOut,
        block: &mut Block,
        uses: &mut Vec<Use>,
    ) {
        let mut add_column = |variable: Variable, traffic: f64| {
            block.columns.push(Column::new(variable));
            let mut used = Use::default();
            used.send(application, fan_out.sender, traffic);
            uses.push(used);
            block.columns.len() - 1
        };
        let whole =
            add_column(Variable::SendsWhole { edge: fan_out.edges[0] }, flows.emitted(fan_out.sender));
        let sender = self.column_of(fan_out.sender);
        for &index in &fan_out.edges {
            let edge = &application.edges()[index];
            let share = add_column(Variable::SendsShare { edge: index }, flows.carried(edge));
            // sender − reader ≤ whole + share, where a source is always at the site.
            let mut terms = Vec::from_iter(sender.map(|column| (column, 1.0)));
            terms.extend(
                self.column_of(edge.to).into_iter().chain([whole, share]).map(|column| (column, -1.0)),
            );
            let limit = if sender.is_some() { 0.0 } else { -1.0 };
            block.rows.push(Row::at_most(Rule::Delivered { edge: index }, terms, limit));
        }
    }

    fn precedence_rows(&self) -> impl Iterator<Item = Row> {
        self.precedence.iter().map(|&(reader, sender)| {
            let [operator, upstream] = [reader, sender].map(|column| self.candidates[column]);
            Row::at_most(Rule::After { operator, upstream }, vec![(reader, 1.0), (sender, -1.0)], 0.0)
        })
    }

    fn charge_move(&self, problem: &Problem, block: &mut Block) {
        let Some(previous) = problem.previous() else { return };
        let application = problem.application();
        if let Some(old) = previous.cut(block.site).filter(|cut| is_legal(application, cut)) {
            self.charge_for_leaving(old, problem.move_cost(), block);
        } else if previous.is_move(block.site, application.smallest_cut()) {
            block.base_cost += problem.move_cost();
        }
    }

    /// Adds a column that must be 1 if any operator is started or stopped.
    fn charge_for_leaving(&self, old: &Cut, cost: f64, block: &mut Block) {
        let moved = block.columns.len();
        block.columns.push(Column { cost, ..Column::new(Variable::Moved) });
        for (column, &operator) in self.candidates.iter().enumerate() {
            // Either 1 − runs ≤ moved, or runs ≤ moved.
            let (sign, limit) = if old.contains(operator) { (-1.0, -1.0) } else { (1.0, 0.0) };
            let terms = vec![(column, sign), (moved, -1.0)];
            block.rows.push(Row::at_most(Rule::MovedIfChanged { operator }, terms, limit));
        }
    }
}

fn is_too_large(problem: &Problem, site: usize, used: &Use) -> bool {
    let rise = 1.0 + problem.headroom();
    let needs = [(Resource::Memory, used.windows * rise + used.footprint), (Resource::Cpu, used.cpu * rise)];
    let is_over = |&(resource, need): &(Resource, f64)| {
        problem.resource().includes(resource) && need > problem.capacity(resource, site) * CLEARLY_OVER
    };
    needs.iter().any(is_over)
}

/// Gives each column its cost and traffic, and adds a row for each of the site's limits.
fn price_and_limit(problem: &Problem, block: &mut Block, base: Use, uses: &[Use]) {
    let site = block.site;
    let prices = problem.site_prices(site);
    let cpu = |used: &Use| used.cpu + used.sending + problem.send_demand(Resource::Cpu) * used.traffic;
    let cost = |used: &Use| {
        prices.memory * (used.windows + used.footprint)
            + prices.cpu * cpu(used)
            + prices.cloud_cpu * used.cloud_cpu
            + prices.traffic * used.traffic
    };
    block.base_cost = cost(&base);
    block.base_traffic = base.traffic;
    for (column, used) in block.columns.iter_mut().zip(uses) {
        column.cost = if column.fixed == Some(false) { 0.0 } else { cost(used) };
        column.traffic = used.traffic;
    }

    let rise = 1.0 + problem.headroom();
    let mut limit = |rule: Rule, amount: &dyn Fn(&Use) -> f64, most: f64| {
        block.limit(rule, amount(&base), &uses.iter().map(amount).collect::<Vec<f64>>(), most / rise);
    };
    if problem.resource().includes(Resource::Memory) {
        let memory = |used: &Use| used.windows + used.footprint / rise;
        limit(Rule::Capacity, &memory, problem.capacity(Resource::Memory, site));
    }
    if problem.resource().includes(Resource::Cpu) {
        let rule = if problem.resource() == Resource::Cpu { Rule::Capacity } else { Rule::Cpu };
        limit(rule, &cpu, problem.capacity(Resource::Cpu, site));
    }
    if let Some(uplink) = problem.sites().at(site).uplink {
        limit(Rule::Uplink, &|used| used.traffic, uplink);
    }
}

/// A cut without the operators that do nothing at a site, but for those that a busy one needs upstream of it.
pub(crate) fn without_idle_operators(problem: &Problem, site: usize, cut: &Cut) -> Cut {
    let application = problem.application();
    let flows = application.flows(&problem.source_rates([site]));
    let is_wanted =
        |operator: usize| flows.load(operator) > 0.0 || application.smallest_cut().contains(operator);
    let mut is_kept: Vec<bool> =
        (0..application.operators().len()).map(|each| cut.contains(each) && is_wanted(each)).collect();
    for &operator in application.order().iter().rev() {
        if is_kept[operator] {
            let inputs = application.operators()[operator].inputs.iter();
            inputs
                .filter_map(|input| application.find(&input.from)?.operator())
                .for_each(|sender| is_kept[sender] = true);
        }
    }
    cut.operators().filter(|&operator| is_kept[operator]).collect()
}
