//! Operations on regions.

use tockwise_ir::{Affine, Formula, Network, Relation};
use tockwise_param::{Context, Halt};
use tockwise_search::{Monitor, Settings};

use crate::build::*;

fn simplified(text: &str) -> String {
    let network = assuming("");
    let region = ask(&network, |context| context.region(&formula(text))).unwrap();
    region.display(&network.parameters).to_string()
}

fn sample(text: &str) -> String {
    let point =
        ask(&assuming(text), |context| context.assumption().and_then(|it| context.sample(&it)));
    point.unwrap().unwrap_or_default().iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_region_has_nothing_redundant() {
    assert_eq!(simplified("p>=0 q>=0 q>=p 2*p>=0"), "p >= 0 && p <= q");
    assert_eq!(simplified("p>1 q>1 | p>0"), "p > 0");
    assert_eq!(simplified("p>0 | p<=0 q>0"), "p > 0 || q > 0");
    assert_eq!(simplified("p>0 p<0"), "false");
}

#[test]
fn parts_merge_exactly_if_their_union_is_convex() {
    assert_eq!(simplified("p>0 p<q | q>0 p==q | q>0 p>q"), "p > 0 && q > 0");
    assert_eq!(simplified("p<1 | p>=1"), "true");
    assert_eq!(simplified("p>0 p<1 | p==1"), "p > 0 && p <= 1");
    assert_eq!(simplified("p<1 | p>1"), "p < 1 || p > 1");
}

#[test]
fn a_complement_keeps_to_the_assumption() {
    let network = assuming("p>0 q>0 | p==0 q==7");
    let complement =
        ask(&network, |it| it.region(&formula("p<=q")).and_then(|region| it.complement(&region)));
    assert_eq!(complement.unwrap().display(&network.parameters).to_string(), "q > 0 && p > q");
}

#[test]
fn a_sample_is_small_and_whole_where_it_can_be() {
    assert_eq!(sample("p>=0 q>=0 t>=0"), "1 1 1");
    assert_eq!(sample("p>0 p<q q<t"), "1 2 3");
    assert_eq!(sample("p>0 3*p==2*q"), "2 3 1");
    assert_eq!(sample("p>0 2*p<1"), "1/3 1 1");
    assert_eq!(sample("p>0 2*p<1 | p>6"), "7 1 1");
    assert_eq!(sample("p>0 p<0"), "");
}

#[test]
fn the_solver_decides_what_is_too_much_for_elimination() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut wall = || {
        let factors =
            (0..9).map(|index| (index, [-97, -5, 3, 89][random.usize(..4)].into())).collect();
        Formula::Compare(Affine { factors, constant: (-1).into() }, Relation::Less)
    };
    let assumption = Formula::all((0..18).map(|_| wall()));
    let parameters = vec![assuming("").parameters.remove(0); 9];
    let network = Network { parameters, assumption, ..Network::default() };
    let point = ask(&network, |it| it.assumption().and_then(|region| it.sample(&region)));
    assert_eq!(network.assumption.holds(&point.unwrap().unwrap()), Some(true));
    let alone = Context::new(&network, &Settings::default(), &Monitor::default()).assumption();
    assert!(matches!(alone, Err(Halt::Solver(_))));
}
