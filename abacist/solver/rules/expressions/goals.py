"""Which rules each task uses, and in what order. The order is the order of operations, and a teacher's habits."""

from abacist.solver.rules.expressions import (
    arithmetic,
    division,
    factoring,
    fractions,
    logarithms,
    products,
    radicals,
    sums,
    trigonometry,
)
from abacist.solver.rules.expressions.base import Goal, NodeRule, Phase
from abacist.solver.tree import Add, Div, Mul, Neg, Pow


def _whole(*rules: NodeRule) -> Phase:
    return Phase(rules, reach=())


# What is lost if the parts are worked out first: 6^14/6^5 is no job for long division.
_PATTERNS = Phase(
    (
        arithmetic.write_percentage,
        products.trivial_exponent,
        logarithms.undo_logarithm,
        arithmetic.cancel_factorials,
        products.join_powers,
        products.power_of_power,
        products.power_of_root,
        arithmetic.add_number_fractions,
        radicals.divide_roots,
        radicals.multiply_roots,
    )
)
_FUNCTIONS = (
    arithmetic.absolute_value,
    arithmetic.factorial,
    arithmetic.binomial_coefficient,
    logarithms.known_logarithm,
    trigonometry.reference_angle,
    trigonometry.known_value,
    trigonometry.principal_angle,
    trigonometry.angle_from_known_angles,
    trigonometry.angle_of_inverse_functions,
    trigonometry.shifted_angle,
    trigonometry.hyperbolic_value,
)
_POWERS = (
    arithmetic.imaginary_root,
    arithmetic.power_of_number,
    arithmetic.power_of_i,
    logarithms.logarithm_in_exponent,
    products.power_of_product,
    products.even_power_of_bars,
)
_ROOTS = (
    fractions.one_fraction_under_root,
    radicals.root_of_quotient,
    radicals.take_out_of_root,
    radicals.reduce_index,
    radicals.denest_root,
)
_PRODUCTS = (
    products.divide_by_fraction,
    products.multiply_fractions,
    products.multiply,
    products.cancel,
    arithmetic.double_negative,
)
_RATIONALISING = (radicals.rationalise_number, radicals.rationalise_by_conjugate, radicals.rationalise_cube_roots)
_TERMS = (*_FUNCTIONS, *_POWERS, *_ROOTS, *_PRODUCTS)
_SUMS = (arithmetic.add_numbers, sums.open_brackets, fractions.add_fractions, sums.combine_like_terms)
_POSITIVE_EXPONENTS = Phase((products.positive_exponents,), outside_in=True)

SIMPLIFY = Goal(
    (
        _PATTERNS,
        _whole(fractions.make_one_fraction),
        Phase((fractions.clear_complex_fraction,)),
        Phase((*_TERMS, fractions.factor_and_cancel, *_RATIONALISING, *_SUMS)),
        Phase((sums.multiply_out_numbers,)),
        _POSITIVE_EXPONENTS,
        Phase((radicals.rationalise,)),
        Phase((trigonometry.pythagorean_sum,), reach=Mul | Neg),
        _whole(sums.multiply_out_product, fractions.sign_into_numerator),
        Phase((sums.descending_order,), reach=Div | Neg),
        Phase((fractions.standard_complex_form,), reach=Neg),
    ),
    trials=(
        trigonometry.pythagorean_sum,
        trigonometry.sum_formula_backwards,
        trigonometry.cosine_of_double_angle,
        trigonometry.tangent_formula_backwards,
        trigonometry.quotient_identities,
        trigonometry.in_sines_and_cosines,
        trigonometry.replace_square,
        trigonometry.expand_angle,
        trigonometry.sum_as_product,
        sums.multiply_conjugates,
        trigonometry.in_exponentials,
        logarithms.quotient_of_logarithms,
        logarithms.condense_logarithms,
    ),
)

EXPAND = Goal(
    (
        _PATTERNS,
        Phase(
            (
                *_TERMS,
                trigonometry.expand_angle,
                arithmetic.add_numbers,
                sums.open_brackets,
                sums.combine_like_terms,
            )
        ),
        Phase((sums.multiply_out, fractions.split_fraction)),
        _POSITIVE_EXPONENTS,
        _whole(sums.descending_order),
    )
)

LONG_DIVISION = Goal((_whole(division.long_division),))

SYNTHETIC_DIVISION = Goal((_whole(division.synthetic_division, division.long_division),))

PARTIAL_FRACTIONS = Goal(
    (
        Phase((division.long_division, division.split_into_partial_fractions), reach=Add | Neg),
        Phase((sums.open_brackets, sums.combine_like_terms), reach=()),
    )
)

FACTOR = Goal(
    (
        Phase((products.trivial_exponent, *_POWERS, *_PRODUCTS, products.power_of_power, arithmetic.add_numbers)),
        Phase(
            (
                factoring.factor_by_grouping,
                sums.combine_like_terms,
                factoring.greatest_common_factor,
                factoring.difference_of_squares,
                factoring.sum_of_cubes,
                factoring.perfect_square,
                factoring.factor_trinomial,
                factoring.group_into_squares,
                factoring.expand_before_factoring,
                factoring.take_out_fraction,
                factoring.factor_theorem,
                factoring.make_difference_of_squares,
                factoring.factor_each_group,
            ),
            reach=Mul | Neg | Div | Pow,
        ),
    )
)
PRIME_FACTORS = Goal((Phase((factoring.prime_factors,), reach=Neg),))

# Inside a logarithm there is no need to take anything out of a root, or to rationalise.
_TIDYING = (
    products.trivial_exponent,
    arithmetic.power_of_number,
    *_PRODUCTS,
    fractions.factor_and_cancel,
    arithmetic.add_numbers,
    arithmetic.add_number_fractions,
)
EXPAND_LOGARITHMS = Goal(
    (
        Phase((logarithms.undo_logarithm, logarithms.known_logarithm)),
        _whole(logarithms.primes_in_logarithm),
        Phase((products.divide_by_fraction, products.cancel, fractions.factor_and_cancel)),
        Phase(
            (
                logarithms.logarithm_of_quotient,
                logarithms.logarithm_of_product,
                logarithms.logarithm_of_power,
                logarithms.factor_in_logarithm,
            )
        ),
        Phase((*_TIDYING, sums.open_brackets, sums.combine_like_terms)),
        _whole(sums.multiply_out),
    )
)
CONDENSE_LOGARITHMS = Goal(
    (
        Phase((logarithms.quotient_of_logarithms, logarithms.one_base, logarithms.condense_logarithms)),
        _whole(logarithms.coefficient_as_exponent),
        Phase((products.join_powers, products.power_of_power, products.power_of_product, *_TIDYING, *_SUMS)),
        _POSITIVE_EXPONENTS,
        _whole(logarithms.known_logarithm, logarithms.number_as_logarithm),
    )
)
