//! Clustering by modularity, as in the first phase of the Louvain method. Unlike label propagation,
//! it does not let one entity that is named everywhere pull all the others together.

use std::collections::BTreeMap;

use itertools::Itertools as _;

const MOST_ROUNDS: usize = 10;

/// Splits the nodes below `count`, given the sets of them that occur together. Each cluster is in
/// ascending order, and the result depends on nothing but the arguments.
pub(super) fn clusters(count: usize, together: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut edges = vec![BTreeMap::<usize, f64>::new(); count];
    for nodes in together {
        for [&one, &other] in nodes.iter().array_combinations() {
            // A long list ties each of its members no more firmly than a pair does.
            let weight = 1.0 / (nodes.len() - 1) as f64;
            *edges[one].entry(other).or_default() += weight;
            *edges[other].entry(one).or_default() += weight;
        }
    }
    let degrees = edges.iter().map(|edges| edges.values().sum::<f64>()).collect_vec();
    let (total, mut sums) = (degrees.iter().sum::<f64>(), degrees.clone());
    let mut cluster_of = (0..count).collect_vec();
    for _ in 0..MOST_ROUNDS {
        let before = cluster_of.clone();
        // The least connected move first, so that they gather around the rest.
        for node in (0..count).rev().filter(|&node| !edges[node].is_empty()) {
            sums[cluster_of[node]] -= degrees[node];
            let mut ties = BTreeMap::from([(cluster_of[node], 0.0)]);
            for (&other, weight) in &edges[node] {
                *ties.entry(cluster_of[other]).or_default() += weight;
            }
            let gains = ties
                .into_iter()
                .map(|(cluster, tie)| (cluster, tie - sums[cluster] * degrees[node] / total));
            let best = gains.min_by(|(_, left), (_, right)| right.total_cmp(left));
            cluster_of[node] = best.map_or(cluster_of[node], |(cluster, _)| cluster);
            sums[cluster_of[node]] += degrees[node];
        }
        if cluster_of == before {
            break;
        }
    }
    (0..count).into_group_map_by(|&node| cluster_of[node]).into_values().sorted().collect()
}

#[cfg(test)]
mod tests {
    use super::clusters;

    #[test]
    fn an_entity_that_is_named_everywhere_does_not_join_two_groups() {
        let together = [
            vec![1, 2, 3],
            vec![1, 2],
            vec![2, 3],
            vec![4, 5, 6],
            vec![4, 5],
            vec![5, 6],
            vec![0, 1],
            vec![0, 2],
            vec![0, 4],
        ];
        assert_eq!(clusters(8, &together), [vec![0, 1, 2, 3], vec![4, 5, 6], vec![7]]);
    }
}
