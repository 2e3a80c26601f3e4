//! Waiting for several things.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;

use super::Failure;

/// Which of two futures ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<A, B> {
    /// The first, which also wins a tie.
    First(A),
    /// The second.
    Second(B),
}

/// Waits for one of two futures, and drops both. Lend one with `&mut` to let it go on.
pub async fn either<A: Future, B: Future>(first: A, second: B) -> Either<A::Output, B::Output> {
    let (mut first, mut second) = (pin!(first), pin!(second));
    poll_fn(|context| match first.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Either::First(output)),
        Poll::Pending => second.as_mut().poll(context).map(Either::Second),
    })
    .await
}

/// Waits for any of the activities, removes it, and returns its former index and its result. `None` if there are none.
pub async fn any<F: Future + Unpin>(activities: &mut Vec<F>) -> Option<(usize, F::Output)> {
    poll_fn(|context| {
        for index in 0..activities.len() {
            if let Poll::Ready(output) = Pin::new(&mut activities[index]).poll(context) {
                activities.remove(index);
                return Poll::Ready(Some((index, output)));
            }
        }
        if activities.is_empty() { Poll::Ready(None) } else { Poll::Pending }
    })
    .await
}

/// Waits for all of the activities, in order. The first failure cancels the rest.
pub async fn all<T, F: Future<Output = Result<T, Failure>>>(
    activities: impl IntoIterator<Item = F>,
) -> Result<Vec<T>, Failure> {
    // A lazy iterator would start each activity only when the one before has ended.
    let started: Vec<F> = activities.into_iter().collect();
    let mut values = Vec::with_capacity(started.len());
    for activity in started {
        values.push(activity.await?);
    }
    Ok(values)
}
