//! The families of graphs.

use gridloom::Seed;
use gridloom::workload::workflow::{Recipe, Shape};

use crate::support::assert_close;

#[test]
fn each_shape_has_its_textbook_size() {
    // Tasks, edges and layers, from at most 40 tasks.
    let expected = [
        (Shape::OutTree, [40, 39, 6]),
        (Shape::InTree, [40, 39, 6]),
        // 6 by 6, with 5 edges in each row and column.
        (Shape::Diamond, [36, 60, 11]),
        // Five stages of 6 and one of 3, with 7 single tasks.
        (Shape::ForkJoin, [40, 66, 13]),
        // 8 points: 15 calls and 3 rows of 8 butterflies.
        (Shape::Fft, [39, 14 + 48, 7]),
        // Order 8: (64 + 8 - 2) / 2 tasks; 28 edges from pivots and 27 from updates.
        (Shape::Gauss, [35, 55, 14]),
        (Shape::Chain, [40, 39, 40]),
    ];
    for (shape, sizes) in expected {
        let workflow = Recipe::new(shape, 40).generate().unwrap();
        let layers = *workflow.layers().iter().max().unwrap() as usize + 1;
        assert_eq!([workflow.task_count(), workflow.edges().len(), layers], sizes, "{shape:?}");
    }
}

#[test]
fn every_small_size_works() {
    for (tasks, (_, shape)) in (1..20).flat_map(|tasks| Shape::NAMES.map(|shape| (tasks, shape))) {
        assert!(Recipe::new(shape, tasks).generate().unwrap().task_count() <= tasks);
    }
}

#[test]
fn the_ratio_is_exact_and_heterogeneity_bounds_the_sizes() {
    let recipe = Recipe { ccr: 0.3, heterogeneity: 1.0, ..Recipe::new(Shape::Random, 500) };
    let workflow = recipe.generate().unwrap();
    let mean_edge = workflow.total_bytes() / workflow.edges().len() as f64 / 125e6;
    assert_close(mean_edge / (workflow.total_flops() / 500.0 / 1e9), 0.3, 1e-12);
    let flops = || workflow.ids().map(|task| workflow.task(task).flops.unwrap());
    assert!(flops().all(|flops| (0.5e9..=1.5e9).contains(&flops)) && flops().any(|flops| flops > 1.4e9));
    assert_eq!(workflow, recipe.generate().unwrap());
    assert_ne!(workflow, Recipe { seed: Seed(1), ..recipe }.generate().unwrap());
}

#[test]
fn senseless_recipes_are_refused() {
    let plain = Recipe::new(Shape::Random, 10);
    let recipes = [
        Recipe { tasks: 0, ..plain.clone() },
        Recipe { tasks: usize::MAX, ..plain.clone() },
        Recipe { degree: usize::MAX, ..plain.clone() },
        Recipe { heterogeneity: 3.0, ..plain.clone() },
        Recipe { ccr: f64::NAN, ..plain },
    ];
    recipes.iter().for_each(|recipe| assert!(recipe.generate().is_err(), "{recipe:?}"));
}
