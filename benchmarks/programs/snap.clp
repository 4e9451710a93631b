; The rules of kb/snap.kb. The rows of its tables are facts, which stay from one case to the next; all that is deduced
; goes with its case, by logical support. Amounts are whole dollars, so that rounding can be exact.

(deftemplate household
  (slot state) (slot year) (slot household_size) (slot elderly_or_disabled) (slot earned_income) (slot other_income)
  (slot child_support_paid) (slot assets) (slot dependent_care) (slot medical_costs) (slot rent)
  (slot home_insurance_and_taxes) (slot utilities))

(defglobal ?*eligible* = no ?*benefit* = 0)

(deffunction nearest (?dividend ?divisor) (div (+ (* 2 ?dividend) ?divisor) (* 2 ?divisor)))

(deffacts tables
  (state_row IL 200 165) (state_row VA 235 130)
  (cap_row 2020 569) (cap_row 2021 586)
  (asset_row no 2250) (asset_row yes 3500)
  (deduction_row IL 2020 1 3 160) (deduction_row IL 2020 4 4 171) (deduction_row IL 2020 5 5 202)
  (deduction_row IL 2020 6 99 233) (deduction_row IL 2021 1 3 160) (deduction_row IL 2021 4 4 171)
  (deduction_row IL 2021 5 5 202) (deduction_row IL 2021 6 99 233) (deduction_row VA 2020 1 3 167)
  (deduction_row VA 2020 4 4 178) (deduction_row VA 2020 5 5 209) (deduction_row VA 2020 6 99 240)
  (deduction_row VA 2021 1 3 167) (deduction_row VA 2021 4 4 181) (deduction_row VA 2021 5 5 212)
  (deduction_row VA 2021 6 99 243)
  (utility_row IL heating_cooling 1 99 478) (utility_row IL limited 1 99 328) (utility_row IL single 1 99 74)
  (utility_row IL phone 1 99 30) (utility_row IL none 1 99 0) (utility_row VA heating_cooling 1 3 303)
  (utility_row VA heating_cooling 4 99 379) (utility_row VA limited 1 99 0) (utility_row VA single 1 99 0)
  (utility_row VA phone 1 99 0) (utility_row VA none 1 99 0)
  (size_row 2020 1 1041 194) (size_row 2020 2 1410 355) (size_row 2020 3 1778 509) (size_row 2020 4 2146 646)
  (size_row 2020 5 2515 768) (size_row 2020 6 2883 921) (size_row 2020 7 3251 1018) (size_row 2020 8 3620 1164)
  (size_row 2021 1 1064 204) (size_row 2021 2 1437 374) (size_row 2021 3 1810 535) (size_row 2021 4 2184 680)
  (size_row 2021 5 2557 807) (size_row 2021 6 2930 969) (size_row 2021 7 3304 1071) (size_row 2021 8 3677 1224)
  (each_more_row 2020 369 146) (each_more_row 2021 374 153))

(defrule gross_income
  (logical (household (earned_income ?earned) (other_income ?other) (child_support_paid ?paid)))
  => (bind ?*eligible* no) (bind ?*benefit* 0) (assert (gross_income (- (+ ?earned ?other) ?paid))))

(defrule no_medical_deduction
  (logical (household (elderly_or_disabled ?frail) (medical_costs ?costs&:(or (eq ?frail no) (<= ?costs 35)))))
  => (assert (medical_deduction 0)))

(defrule standard_medical_deduction
  (logical (household (elderly_or_disabled yes) (state ?state) (medical_costs ?costs&:(> ?costs 35))))
  (state_row ?state ?threshold&:(<= ?costs ?threshold) ?)
  => (assert (medical_deduction 200)))

(defrule actual_medical_deduction
  (logical (household (elderly_or_disabled yes) (state ?state) (medical_costs ?costs)))
  (state_row ?state ?threshold&:(> ?costs ?threshold) ?)
  => (assert (medical_deduction (- ?costs 35))))

(defrule adjusted_income
  (logical (household (state ?state) (year ?year) (household_size ?size) (earned_income ?earned) (dependent_care ?care)))
  (deduction_row ?state ?year ?low ?high&:(<= ?low ?size ?high) ?standard)
  (gross_income ?gross) (medical_deduction ?medical)
  => (assert (adjusted_income (max 0 (- ?gross ?standard (nearest ?earned 5) ?care ?medical)))))

(defrule excess_shelter
  (logical (household (state ?state) (utilities ?utilities) (household_size ?size) (rent ?rent)
                      (home_insurance_and_taxes ?home)))
  (utility_row ?state ?utilities ?low ?high&:(<= ?low ?size ?high) ?allowance)
  (adjusted_income ?adjusted)
  => (assert (excess_shelter (max 0 (- (+ ?rent ?home ?allowance) (nearest ?adjusted 2))))))

(defrule net_income_with_full_shelter_deduction
  (logical (household (elderly_or_disabled yes))) (excess_shelter ?excess) (adjusted_income ?adjusted)
  => (assert (net_income (max 0 (- ?adjusted ?excess)))))

(defrule net_income_with_capped_shelter_deduction
  (logical (household (elderly_or_disabled no) (year ?year))) (cap_row ?year ?cap)
  (excess_shelter ?excess) (adjusted_income ?adjusted)
  => (assert (net_income (max 0 (- ?adjusted (min ?excess ?cap))))))

(defrule limits
  (logical (household (year ?year) (household_size ?size))) (size_row ?year ?size ?limit ?allotment)
  => (assert (limits ?limit ?allotment (if (<= ?size 2) then 16 else 0))))

(defrule limits_of_a_large_household
  (logical (household (year ?year) (household_size ?size&:(> ?size 8))))
  (size_row ?year 8 ?limit ?allotment) (each_more_row ?year ?more_limit ?more_allotment)
  => (assert (limits (+ ?limit (* ?more_limit (- ?size 8))) (+ ?allotment (* ?more_allotment (- ?size 8))) 0)))

(defrule no_asset_test_in_illinois
  (logical (household (state IL))) => (assert (passes_asset_test)))

(defrule asset_test
  (logical (household (state VA) (elderly_or_disabled ?frail) (assets ?assets)))
  (asset_row ?frail ?limit&:(<= ?assets ?limit))
  => (assert (passes_asset_test)))

(defrule exempt_from_gross_test
  (logical (household (elderly_or_disabled yes))) => (assert (passes_gross_test)))

(defrule gross_test
  (logical (household (elderly_or_disabled no) (state ?state))) (state_row ?state ? ?percent) (limits ?limit ? ?)
  (gross_income ?gross&:(<= ?gross (nearest (* ?limit ?percent) 100)))
  => (assert (passes_gross_test)))

(defrule benefit
  (passes_asset_test) (passes_gross_test) (limits ?limit ?allotment ?minimum) (net_income ?net&:(<= ?net ?limit))
  => (bind ?*eligible* yes) (bind ?*benefit* (max ?minimum (- ?allotment (nearest (* 3 ?net) 10)))))
