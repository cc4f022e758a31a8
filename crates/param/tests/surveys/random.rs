//! Regions of random networks against the zone engine, at points inside, outside and on the border.

use fastrand::Rng;
use tockwise_ir::{
    Channel, ChannelKind, Edge, Formula, Id, Network, Place, Predicate, Query, Relation, Runs,
    Span, Sync, Time, Urgency, Verdict,
};
use tockwise_param::{Context, Halt, Scope, Survey, instantiate, instantiate_predicate};
use tockwise_search::{Monitor, Settings};

use crate::build::*;

const SCOPE: Scope = Scope { effort: 40_000, ..Scope::ALL };

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TOCKWISE_SEEDS").map_or(250, |count| count.parse().unwrap())
}

fn pick(random: &mut Rng, words: &'static str) -> &'static str {
    random.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn test(random: &mut Rng, relations: &'static str) -> String {
    ["x x y y z", relations, "p p q q t 1 2 p+q 2*p q+-1 1/2"].map(|it| pick(random, it)).concat()
}

fn some(random: &mut Rng, most: usize, mut word: impl FnMut(&mut Rng) -> String) -> String {
    (0..random.usize(..=most)).map(|_| word(random) + " ").collect()
}

fn add_random_process(random: &mut Rng, network: &mut Network, rare_tests: &'static str) {
    let size = random.usize(2..5);
    let invariants: Vec<_> = (0..size).map(|_| some(random, 2, |it| test(it, "<= <= <"))).collect();
    let edge = |number: usize| {
        let guard = some(random, 2, |random| match random.u8(..8) {
            0 => pick(random, rare_tests).into(),
            _ => test(random, "< <= == >= >= > >"),
        });
        let resets = some(random, 3, |it| pick(it, "x:=0 x:=0 x:=0 y:=0 y:=0 z:=0 y:=1").into());
        let target = if number < size { (number + 1) % size } else { random.usize(..size) };
        (number % size, target, guard + &resets)
    };
    let edges: Vec<_> = (0..size + 3).map(edge).collect();
    add_process(network, &invariants, &edges);
}

fn random_assumption(random: &mut Rng) -> Network {
    let choices = ["p>=0 q>=0 t>=0", "p>0 q>p t>0", "p>=1 q>=1 q<=4 t>=0 | p==0 q>=0 t==q"];
    assuming(random.choice(choices).unwrap())
}

/// Points that meet the assumption: in each part, on and beside each wall, and anywhere.
fn points(random: &mut Rng, network: &Network, survey: &Survey) -> Vec<Vec<Time>> {
    let mut wanted = Vec::new();
    for part in survey.inner.0.iter().take(3).chain(survey.outer.0.iter().take(3)) {
        let wall =
            |(term, relation): &(_, Relation)| Formula::Compare(Clone::clone(term), *relation);
        wanted.push(Formula::all(part.iter().map(wall)));
        for (position, (term, _)) in part.iter().enumerate() {
            for relation in [Relation::Equal, Relation::Less] {
                let mut walls: Vec<_> = part.iter().map(wall).collect();
                walls[position] = Formula::Compare(term.clone(), relation);
                wanted.push(Formula::all(walls));
            }
        }
    }
    let mut points: Vec<_> = ask(network, |context| {
        wanted
            .iter()
            .filter_map(|it| context.region(it).and_then(|it| context.sample(&it)).unwrap())
            .collect()
    });
    points.extend(
        (0..8).map(|_| (0..3).map(|_| Time::new(random.i128(0..9), 2)).collect::<Vec<_>>()),
    );
    points.retain(|point| network.assumption.holds(point) == Some(true));
    points.sort();
    points.dedup();
    points
}

/// Whether the zone engine finds what `query` asks for.
fn has_run(network: &Network, query: Query, runs: Runs) -> bool {
    let settings = Settings { runs, ..settings() };
    match tockwise_search::check(network, &[query], &settings, &Monitor::default())
        .remove(0)
        .verdict
    {
        Verdict::Satisfied => true,
        Verdict::Violated => false,
        Verdict::Error(reason) if reason.contains("no initial state") => false,
        other => panic!("{other:?}"),
    }
}

/// Whether a network without parameters has a behaviour. In the copy that is checked, staying is an
/// edge, each edge comes a positive time after the last, and a counter goes round the `must_leave` sets.
fn has_behaviour(mut network: Network) -> bool {
    let (dwell, restart) = labels(&mut network, "dwell>0 dwell:=0");
    let process = &mut network.processes[0];
    let (size, sets) = (process.locations.len(), std::mem::take(&mut process.must_leave));
    let stays = (0..size).map(|it| Edge::new(Id::new(it), Id::new(it), Span::default()));
    let edges: Vec<_> = process.edges.drain(..).chain(stays).collect();
    process.locations = vec![process.locations.clone(); sets.len() + 1].concat();
    for (counter, mut edge) in
        (0..=sets.len()).flat_map(|n| edges.iter().map(move |it| (n, it.clone())))
    {
        let next =
            sets.get(counter).map_or(0, |set| counter + usize::from(!set.contains(&edge.source)));
        edge.source = Id::new(counter * size + edge.source.index());
        edge.target = Id::new(next * size + edge.target.index());
        edge.guard.extend(dwell.clone());
        edge.update.extend(restart.clone());
        process.edges.push(edge);
    }
    let round = Predicate::Or((0..size).map(|it| at(0, sets.len() * size + it)).collect());
    has_run(&network, Query::Recurrent(round), Runs { non_zeno: true, fair: false })
}

/// How many surveys were exact, and how many of those were neither empty nor the whole assumption.
#[derive(Debug, Default)]
struct Tally {
    exact: u64,
    telling: u64,
}

impl Tally {
    fn compare(
        &mut self,
        seed: u64,
        network: &Network,
        survey: impl Fn(&mut Context) -> Survey,
        truth: impl Fn(&[Time]) -> bool,
    ) {
        let mut settings = settings();
        settings.techniques.subsumption = !seed.is_multiple_of(8);
        let monitor = Monitor::default();
        let mut context = Context::new(network, &settings, &monitor);
        let survey = survey(&mut context);
        assert_eq!(survey.halt, survey.exact().is_none().then_some(Halt::Budget), "seed {seed}");
        for point in points(&mut Rng::with_seed(seed), network, &survey) {
            let [inner, outer] =
                [&survey.inner, &survey.outer].map(|it| it.contains(&point).unwrap());
            assert!(if truth(&point) { outer } else { !inner }, "seed {seed}, at {point:?}");
        }
        if let Some(region) = survey.exact() {
            self.exact += 1;
            self.telling +=
                u64::from(!region.is_empty() && !context.complement(region).unwrap().is_empty());
        }
    }

    fn assert_is_worthwhile(&self) {
        eprintln!("{self:?}");
        assert!(self.exact * 10 > seeds().end * 8 && self.telling * 4 > seeds().end, "{self:?}");
    }
}

#[test]
fn behaviours_agree_with_the_zone_engine() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let mut network = random_assumption(random);
        add_random_process(random, &mut network, "p<q t>=p+1 q<=x");
        let process = &mut network.processes[0];
        for _ in 0..random.usize(..3) {
            let set = (0..process.locations.len()).filter(|_| random.bool());
            process.must_leave.push(set.map(Id::new).collect());
        }
        let truth = |point: &[Time]| has_behaviour(instantiate(&network, point).unwrap().0);
        tally.compare(seed, &network, |context| context.behaviours(&network, SCOPE), truth);
    }
    tally.assert_is_worthwhile();
}

#[test]
fn reachability_agrees_with_the_zone_engine() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let mut network = random_assumption(random);
        let kind = random.choice([ChannelKind::Binary, ChannelKind::Broadcast]).unwrap();
        network.channels.push(Channel { name: "c".into(), kind, urgent: false, priority: 0 });
        for sync in [Sync::Send, Sync::Receive].into_iter().take(random.usize(1..3)) {
            add_random_process(random, &mut network, "p<q q<=x x-y<1 y-z>=1");
            let process = network.processes.last_mut().unwrap();
            process.edges[random.usize(..5)].sync = sync(Place::fixed(Id::new(0)));
            let urgencies = [Urgency::Normal, Urgency::Normal, Urgency::Urgent, Urgency::Committed];
            process.locations[1].urgency = random.choice(urgencies).unwrap();
        }
        let timed = Predicate::Clock(constraint(&mut network, &test(random, "< == >")));
        let timed = random.choice([Predicate::TRUE, timed.clone(), timed.negated()]).unwrap();
        let goal = Predicate::And(vec![at(0, network.processes[0].locations.len() - 1), timed]);
        let truth = |point: &[Time]| {
            let query = Query::Reachable(instantiate_predicate(&network, point, &goal).unwrap());
            has_run(&instantiate(&network, point).unwrap().0, query, Runs::default())
        };
        tally.compare(seed, &network, |context| context.reach(&network, &goal, SCOPE), truth);
    }
    tally.assert_is_worthwhile();
}
