; Miss Manners, rule for rule as in manners.kb. Salience stands for askwhy's "the earlier rule wins a tie".

(deftemplate guest (slot name) (slot sex) (slot hobby))
(deftemplate last-seat (slot seat))
(deftemplate seating
  (slot id) (slot parent) (slot left-seat) (slot left-guest) (slot right-seat) (slot right-guest) (slot copied))
(deftemplate path (slot id) (slot guest) (slot seat))
(deftemplate chosen (slot id) (slot guest) (slot hobby))
(deftemplate phase (slot name))
(deftemplate counter (slot next))
(deftemplate reported (slot seat) (slot guest))

(defrule start
  ?phase <- (phase (name start))
  (guest (name ?guest))
  ?counter <- (counter (next ?id))
  =>
  (assert (seating (id ?id) (parent 0) (left-seat 1) (left-guest ?guest) (right-seat 1) (right-guest ?guest)
                   (copied TRUE)))
  (assert (path (id ?id) (guest ?guest) (seat 1)))
  (modify ?counter (next (+ ?id 1)))
  (modify ?phase (name assign)))

; Leaving the phase first spares CLIPS a second round of joins, which halves its time.
(defrule assign
  ?phase <- (phase (name assign))
  (seating (id ?parent) (right-seat ?seat) (right-guest ?left) (copied TRUE))
  (guest (name ?left) (sex ?sex) (hobby ?hobby))
  (guest (name ?right) (sex ~?sex) (hobby ?hobby))
  (not (path (id ?parent) (guest ?right)))
  (not (chosen (id ?parent) (guest ?right) (hobby ?hobby)))
  ?counter <- (counter (next ?id))
  =>
  (modify ?phase (name copy))
  (assert (seating (id ?id) (parent ?parent) (left-seat ?seat) (left-guest ?left) (right-seat (+ ?seat 1))
                   (right-guest ?right) (copied FALSE)))
  (assert (path (id ?id) (guest ?right) (seat (+ ?seat 1))))
  (assert (chosen (id ?parent) (guest ?right) (hobby ?hobby)))
  (modify ?counter (next (+ ?id 1))))

(defrule copy
  (phase (name copy))
  (seating (id ?id) (parent ?parent) (copied FALSE))
  (path (id ?parent) (guest ?guest) (seat ?seat))
  (not (path (id ?id) (guest ?guest)))
  =>
  (assert (path (id ?id) (guest ?guest) (seat ?seat))))

(defrule copied
  (declare (salience -1))
  ?phase <- (phase (name copy))
  ?seating <- (seating (copied FALSE))
  =>
  (modify ?seating (copied TRUE))
  (modify ?phase (name check)))

(defrule all-seated
  ?phase <- (phase (name check))
  (last-seat (seat ?last))
  (seating (right-seat ?last))
  =>
  (modify ?phase (name report)))

(defrule go-on
  (declare (salience -1))
  ?phase <- (phase (name check))
  =>
  (modify ?phase (name assign)))

(defrule report
  (phase (name report))
  (last-seat (seat ?last))
  (seating (id ?id) (right-seat ?last))
  ?place <- (path (id ?id) (guest ?guest) (seat ?seat))
  =>
  (retract ?place)
  (assert (reported (seat ?seat) (guest ?guest))))

(defrule finish
  (declare (salience -1))
  (phase (name report))
  =>
  (halt))
