; Replaces this rule of manners.clp with its usual form, which leaves the phase last, as manners.kb does.
(defrule assign
  ?phase <- (phase (name assign))
  (seating (id ?parent) (right-seat ?seat) (right-guest ?left) (copied TRUE))
  (guest (name ?left) (sex ?sex) (hobby ?hobby))
  (guest (name ?right) (sex ~?sex) (hobby ?hobby))
  ?counter <- (counter (next ?id))
  (not (path (id ?parent) (guest ?right)))
  (not (chosen (id ?parent) (guest ?right) (hobby ?hobby)))
  =>
  (assert (seating (id ?id) (parent ?parent) (left-seat ?seat) (left-guest ?left) (right-seat (+ ?seat 1))
                   (right-guest ?right) (copied FALSE)))
  (assert (path (id ?id) (guest ?right) (seat (+ ?seat 1))))
  (assert (chosen (id ?parent) (guest ?right) (hobby ?hobby)))
  (modify ?counter (next (+ ?id 1)))
  (modify ?phase (name copy)))
