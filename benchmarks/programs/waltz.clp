; Waltz, rule for rule as in waltz.kb.

(deftemplate stage (slot name))
(deftemplate line (slot from) (slot to))
(deftemplate edge (slot from) (slot to) (slot joined (default FALSE)) (slot label (default none))
  (slot plotted (default FALSE)))
(deftemplate junction (slot kind) (slot base) (slot barb) (slot shaft) (slot other-barb))

(deffunction direction (?from ?to)
  (atan2 (- (mod ?to 100) (mod ?from 100)) (- (div ?to 100) (div ?from 100))))

(deffunction angle (?one ?two)
  (bind ?turn (abs (- ?one ?two)))
  (min ?turn (- (* 2 (pi)) ?turn)))

(deffunction add-junction (?sum ?base ?barb ?shaft ?other)
  (bind ?kind (if (< (abs (- ?sum (pi))) 0.001) then tee else (if (> ?sum (pi)) then fork else arrow)))
  (assert (junction (kind ?kind) (base ?base) (barb ?barb) (shaft ?shaft) (other-barb ?other))))

(defrule duplicate
  (stage (name duplicate))
  ?line <- (line (from ?a) (to ?b))
  =>
  (assert (edge (from ?a) (to ?b)) (edge (from ?b) (to ?a)))
  (retract ?line))

(defrule duplicated
  (declare (salience -10))
  ?stage <- (stage (name duplicate))
  (not (line))
  =>
  (modify ?stage (name detect)))

(defrule three-edges
  (declare (salience 10))
  (stage (name detect))
  ?one <- (edge (from ?base) (to ?a) (joined FALSE))
  ?two <- (edge (from ?base) (to ?b&~?a) (joined FALSE))
  ?three <- (edge (from ?base) (to ?c&~?a&~?b) (joined FALSE))
  =>
  (bind ?to-a (direction ?base ?a))
  (bind ?to-b (direction ?base ?b))
  (bind ?to-c (direction ?base ?c))
  (bind ?ab (angle ?to-a ?to-b))
  (bind ?ac (angle ?to-a ?to-c))
  (bind ?bc (angle ?to-b ?to-c))
  (if (>= ?bc (max ?ab ?ac))
    then (add-junction (+ ?ab ?ac) ?base ?b ?a ?c)
    else (if (>= ?ac ?ab)
      then (add-junction (+ ?ab ?bc) ?base ?a ?b ?c)
      else (add-junction (+ ?ac ?bc) ?base ?a ?c ?b)))
  (modify ?one (joined TRUE))
  (modify ?two (joined TRUE))
  (modify ?three (joined TRUE)))

(defrule two-edges
  (stage (name detect))
  ?one <- (edge (from ?base) (to ?a) (joined FALSE))
  ?two <- (edge (from ?base) (to ?b&~?a) (joined FALSE))
  (not (edge (from ?base) (to ~?a&~?b)))
  =>
  (assert (junction (kind L) (base ?base) (barb ?a) (shaft none) (other-barb ?b)))
  (modify ?one (joined TRUE))
  (modify ?two (joined TRUE)))

(defrule detected
  (declare (salience -10))
  ?stage <- (stage (name detect))
  (not (edge (joined FALSE)))
  =>
  (modify ?stage (name greatest)))

(defrule greatest-L
  ?stage <- (stage (name greatest))
  (junction (kind L) (base ?base) (barb ?a) (other-barb ?b))
  ?one <- (edge (from ?base) (to ?a))
  ?two <- (edge (from ?base) (to ?b))
  (not (junction (base ?other&:(> ?other ?base))))
  =>
  (modify ?one (label boundary))
  (modify ?two (label boundary))
  (modify ?stage (name smallest)))

(defrule greatest-arrow
  ?stage <- (stage (name greatest))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  ?one <- (edge (from ?base) (to ?a))
  ?shaft <- (edge (from ?base) (to ?s))
  ?two <- (edge (from ?base) (to ?b))
  (not (junction (base ?other&:(> ?other ?base))))
  =>
  (modify ?one (label boundary))
  (modify ?shaft (label plus))
  (modify ?two (label boundary))
  (modify ?stage (name smallest)))

(defrule smallest-L
  ?stage <- (stage (name smallest))
  (junction (kind L) (base ?base) (barb ?a) (other-barb ?b))
  ?one <- (edge (from ?base) (to ?a))
  ?two <- (edge (from ?base) (to ?b))
  (not (junction (base ?other&:(< ?other ?base))))
  =>
  (modify ?one (label boundary))
  (modify ?two (label boundary))
  (modify ?stage (name propagate)))

(defrule smallest-arrow
  ?stage <- (stage (name smallest))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  ?one <- (edge (from ?base) (to ?a))
  ?shaft <- (edge (from ?base) (to ?s))
  ?two <- (edge (from ?base) (to ?b))
  (not (junction (base ?other&:(< ?other ?base))))
  =>
  (modify ?one (label boundary))
  (modify ?shaft (label plus))
  (modify ?two (label boundary))
  (modify ?stage (name propagate)))

(defrule reverse
  (stage (name propagate))
  ?one <- (edge (from ?a) (to ?b) (label ?label&~none))
  ?two <- (edge (from ?b) (to ?a) (label none))
  =>
  (modify ?one (plotted TRUE))
  (modify ?two (label ?label) (plotted TRUE)))

(defrule label-L
  (stage (name propagate))
  (junction (kind L) (base ?base))
  (edge (from ?base) (to ?a) (label ?label&plus|minus))
  ?two <- (edge (from ?base) (to ?b&~?a) (label none))
  =>
  (modify ?two (label boundary)))

(defrule tee-barb
  (declare (salience 5))
  (stage (name propagate))
  (junction (kind tee) (base ?base) (barb ?a) (other-barb ?b))
  ?one <- (edge (from ?base) (to ?a) (label none))
  ?two <- (edge (from ?base) (to ?b))
  =>
  (modify ?one (label boundary))
  (modify ?two (label boundary)))

(defrule tee-other-barb
  (stage (name propagate))
  (junction (kind tee) (base ?base) (barb ?a) (other-barb ?b))
  ?one <- (edge (from ?base) (to ?a))
  ?two <- (edge (from ?base) (to ?b) (label none))
  =>
  (modify ?one (label boundary))
  (modify ?two (label boundary)))

(defrule fork-plus
  (stage (name propagate))
  (junction (kind fork) (base ?base))
  (edge (from ?base) (to ?a) (label plus))
  ?two <- (edge (from ?base) (to ?b&~?a) (label none))
  ?three <- (edge (from ?base) (to ?c&~?a&~?b))
  =>
  (modify ?two (label plus))
  (modify ?three (label plus)))

(defrule fork-boundary-minus
  (stage (name propagate))
  (junction (kind fork) (base ?base))
  (edge (from ?base) (to ?a) (label boundary))
  (edge (from ?base) (to ?b&~?a) (label minus))
  ?three <- (edge (from ?base) (to ?c&~?a&~?b) (label none))
  =>
  (modify ?three (label boundary)))

(defrule fork-boundary-boundary
  (stage (name propagate))
  (junction (kind fork) (base ?base))
  (edge (from ?base) (to ?a) (label boundary))
  (edge (from ?base) (to ?b&~?a) (label boundary))
  ?three <- (edge (from ?base) (to ?c&~?a&~?b) (label none))
  =>
  (modify ?three (label minus)))

(defrule fork-minus-minus
  (stage (name propagate))
  (junction (kind fork) (base ?base))
  (edge (from ?base) (to ?a) (label minus))
  (edge (from ?base) (to ?b&~?a) (label minus))
  ?three <- (edge (from ?base) (to ?c&~?a&~?b) (label none))
  =>
  (modify ?three (label minus)))

(defrule arrow-barb-not-plus-to-shaft
  (declare (salience 5))
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?a) (label ?label&boundary|minus))
  ?shaft <- (edge (from ?base) (to ?s) (label none))
  ?barb <- (edge (from ?base) (to ?b))
  =>
  (modify ?shaft (label plus))
  (modify ?barb (label ?label)))

(defrule arrow-barb-not-plus-to-barb
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?a) (label ?label&boundary|minus))
  ?shaft <- (edge (from ?base) (to ?s))
  ?barb <- (edge (from ?base) (to ?b) (label none))
  =>
  (modify ?shaft (label plus))
  (modify ?barb (label ?label)))

(defrule arrow-other-barb-not-plus-to-shaft
  (declare (salience 5))
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?b) (label ?label&boundary|minus))
  ?shaft <- (edge (from ?base) (to ?s) (label none))
  ?barb <- (edge (from ?base) (to ?a))
  =>
  (modify ?shaft (label plus))
  (modify ?barb (label ?label)))

(defrule arrow-other-barb-not-plus-to-barb
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?b) (label ?label&boundary|minus))
  ?shaft <- (edge (from ?base) (to ?s))
  ?barb <- (edge (from ?base) (to ?a) (label none))
  =>
  (modify ?shaft (label plus))
  (modify ?barb (label ?label)))

(defrule arrow-barb-plus-to-shaft
  (declare (salience 5))
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?a) (label plus))
  ?shaft <- (edge (from ?base) (to ?s) (label none))
  ?barb <- (edge (from ?base) (to ?b))
  =>
  (modify ?shaft (label minus))
  (modify ?barb (label plus)))

(defrule arrow-barb-plus-to-barb
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?a) (label plus))
  ?shaft <- (edge (from ?base) (to ?s))
  ?barb <- (edge (from ?base) (to ?b) (label none))
  =>
  (modify ?shaft (label minus))
  (modify ?barb (label plus)))

(defrule arrow-other-barb-plus-to-shaft
  (declare (salience 5))
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?b) (label plus))
  ?shaft <- (edge (from ?base) (to ?s) (label none))
  ?barb <- (edge (from ?base) (to ?a))
  =>
  (modify ?shaft (label minus))
  (modify ?barb (label plus)))

(defrule arrow-other-barb-plus-to-barb
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?b) (label plus))
  ?shaft <- (edge (from ?base) (to ?s))
  ?barb <- (edge (from ?base) (to ?a) (label none))
  =>
  (modify ?shaft (label minus))
  (modify ?barb (label plus)))

(defrule arrow-shaft-to-barb
  (declare (salience 5))
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?s) (label minus))
  ?one <- (edge (from ?base) (to ?a) (label none))
  ?two <- (edge (from ?base) (to ?b))
  =>
  (modify ?one (label plus))
  (modify ?two (label plus)))

(defrule arrow-shaft-to-other-barb
  (stage (name propagate))
  (junction (kind arrow) (base ?base) (barb ?a) (shaft ?s) (other-barb ?b))
  (edge (from ?base) (to ?s) (label minus))
  ?one <- (edge (from ?base) (to ?a))
  ?two <- (edge (from ?base) (to ?b) (label none))
  =>
  (modify ?one (label plus))
  (modify ?two (label plus)))

(defrule propagated
  (declare (salience -10))
  ?stage <- (stage (name propagate))
  =>
  (modify ?stage (name plot)))

(defrule plot-labelled
  (stage (name plot))
  ?edge <- (edge (label ~none) (plotted FALSE))
  =>
  (modify ?edge (plotted TRUE)))

(defrule plot-unlabelled
  (stage (name plot))
  ?edge <- (edge (label none) (plotted FALSE))
  =>
  (modify ?edge (plotted TRUE)))

(defrule plotted
  (declare (salience -10))
  ?stage <- (stage (name plot))
  (not (edge (plotted FALSE)))
  =>
  (modify ?stage (name done)))
