//! Counterexamples to `p --> q` and `p -->[<=t] q`.

use crate::build::*;

fn after(delay: &str, p: Predicate, limit: i32, q: Predicate) -> Option<Flaw> {
    let net = network(1);
    let trace = Trace { final_delay: time(delay), ..trace(&net, &[]) };
    outcome(&net, &Query::BoundedResponse(p, limit, q), &trace).err()
}

const NEVER: Predicate = Predicate::Data(Expr::Const(0));
const IN_TIME: Option<Flaw> = Some(Flaw::NotAWitness);

#[test]
fn a_request_must_come_after_the_last_response() {
    let net = network(1);
    let idle = |p, q| outcome(&net, &Query::LeadsTo(p, q), &ending(&net, Ending::Idle));
    assert_eq!(idle(x(Equal, 2), x(Less, 2)), Ok(RunEnd::Idle));
    assert_eq!(idle(x(Equal, 2), x(LessOrEqual, 2)), Err(Flaw::Unsettled));
    assert_eq!(idle(x(Equal, 2), x(Equal, 1000)), Err(Flaw::Unsettled));
    assert_eq!(idle(NEVER, NEVER), Err(Flaw::Unsettled));
}

#[test]
fn a_response_early_in_a_loop_answers_a_request_late_in_it() {
    let mut net = network(1);
    let [one, two] = [1, 2].map(|value| net.cycle(vec![], vec![set_v(value)]));
    let trace = lasso(&net, 1, &[("1", one), ("1", two), ("1", one), ("1", one)]);
    let leads_to = |q| Query::LeadsTo(Predicate::Data(v_is(1)), Predicate::Data(v_is(q)));
    assert_eq!(outcome(&net, &leads_to(2), &trace), Err(Flaw::Unsettled));
    assert_eq!(outcome(&net, &leads_to(0), &trace).err(), None);
}

#[test]
fn a_response_may_come_in_a_later_round() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    let query = Query::LeadsTo(Predicate::TRUE, x(Greater, 9));
    assert_eq!(
        outcome(&net, &query, &lasso(&net, 0, &[("1", edge)])),
        Err(Flaw::LoopDrifts("x".into()))
    );
}

#[test]
fn exactly_the_limit_is_not_late() {
    for p in [x(Equal, 2), x(Greater, 2)] {
        assert_eq!(after("7", p.clone(), 5, NEVER), IN_TIME);
        assert_eq!(after("701/100", p, 5, NEVER), None);
    }
}

#[test]
fn a_response_in_the_middle_of_a_delay_starts_the_count_again() {
    assert_eq!(after("8", Predicate::TRUE, 5, x(Equal, 3)), IN_TIME);
    assert_eq!(after("17/2", Predicate::TRUE, 5, x(Equal, 3)), None);
    assert_eq!(after("9", x(Equal, 0), 5, x(Equal, 0)), IN_TIME);
}

#[test]
fn a_divergent_path_may_be_late_anywhere() {
    let net = network(1);
    let idle = |q| {
        let query = Query::BoundedResponse(x(Equal, 0), 5, q);
        among(NON_ZENO, &net, &query, &ending(&net, Ending::Idle))
    };
    assert_eq!(idle(x(Greater, 5)), Err(Flaw::Unsettled));
    assert_eq!(idle(x(GreaterOrEqual, 6)), Ok(RunEnd::Idle));
}

#[test]
fn only_a_divergent_loop_passes_the_limit_in_a_later_round() {
    let mut net = network(1);
    let edge = net.cycle(vec![], vec![]);
    let query = Query::BoundedResponse(Predicate::TRUE, 5, NEVER);
    let check = |runs, delay| among(runs, &net, &query, &lasso(&net, 0, &[(delay, edge)])).err();
    assert_eq!(check(NON_ZENO, "1"), None);
    assert_eq!(check(NON_ZENO, "0"), Some(Flaw::Zeno));
    assert_eq!(check(Runs::default(), "0"), Some(Flaw::Unsettled));
}
