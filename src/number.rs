//! Arithmetic and formatting that give the same digits as Python's.

/// Python's `int / int`: the exact quotient, rounded once. `denominator` is not zero.
pub fn divide(numerator: i128, denominator: u128) -> f64 {
    const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
    let magnitude = numerator.unsigned_abs();
    if magnitude == 0 || magnitude <= EXACT && denominator <= EXACT {
        return numerator as f64 / denominator as f64;
    }
    // Long division to 64 bits; a remainder sets the lowest, which breaks what would look like a tie.
    let (mut quotient, mut remainder, mut exponent) = (magnitude / denominator, magnitude % denominator, 0);
    while quotient < 1 << 64 {
        let bit = remainder >= denominator - remainder;
        remainder = if bit { remainder - (denominator - remainder) } else { remainder * 2 };
        (quotient, exponent) = (quotient << 1 | u128::from(bit), exponent - 1);
    }
    ((quotient | u128::from(remainder != 0)) as f64 * 2f64.powi(exponent)).copysign(numerator as f64)
}

/// Of at least one value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Appends digits, with commas between thousands if `grouped`.
fn push_digits(out: &mut String, digits: &str, grouped: bool) {
    let (first, mut rest) = digits.split_at(if grouped { (digits.len() - 1) % 3 + 1 } else { digits.len() });
    out.push_str(first);
    while let Some((group, after)) = rest.split_at_checked(3) {
        out.push(',');
        out.push_str(group);
        rest = after;
    }
}

pub fn push_integer(out: &mut String, value: i128, grouped: bool) {
    if value < 0 {
        out.push('-');
    }
    let mut buffer = itoa::Buffer::new();
    let magnitude = value.unsigned_abs();
    let digits = match u64::try_from(magnitude) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(magnitude),
    };
    push_digits(out, digits, grouped);
}

/// Python's `format(value, ",.1f")`, which rounds the exact binary value half to even and keeps the sign of `-0.0`.
pub fn push_real(out: &mut String, value: f64, places: usize, grouped: bool) {
    if value.is_sign_negative() {
        out.push('-');
    }
    let tenths = value.abs() * 10.0;
    // A report has thousands of percentages, and only one near a tie needs the exact algorithm.
    if places == 1 && tenths < 1e9 && (tenths - (tenths as u64) as f64 - 0.5).abs() > 1e-5 {
        let rounded = (tenths + 0.5) as u64;
        push_digits(out, itoa::Buffer::new().format(rounded / 10), grouped);
        out.extend(['.', char::from(b'0' + (rounded % 10) as u8)]);
        return;
    }
    let text = format!("{:.places$}", value.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    push_digits(out, whole, grouped);
    out.push_str(fraction);
}

/// The value that a figure printed to one decimal stands for.
pub fn to_one_decimal(value: f64) -> f64 {
    format!("{value:.1}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn percent(numerator: i128, denominator: u128) -> String {
        let mut out = String::new();
        push_real(&mut out, divide(numerator, denominator) * 100.0, 1, true);
        out
    }

    /// Expected values are from CPython 3.11's `format(a / b, ",.1%")`.
    #[test]
    fn ties_round_as_python_rounds_them() {
        let cases = [
            (1, 16, "6.2"),
            (3, 16, "18.8"),
            (1, 400, "0.2"),
            (3, 400, "0.8"),
            (1, 2000, "0.1"),
            (3, 2000, "0.1"),
            (7, 2000, "0.4"),
            (-1, 1_000_000, "-0.0"),
            (123_456, 10, "1,234,560.0"),
        ];
        for (numerator, denominator, expected) in cases {
            assert_eq!(percent(numerator, denominator), expected, "{numerator}/{denominator}");
        }
    }

    #[test]
    fn the_shortcut_agrees_with_exact_formatting() {
        for numerator in 0..40_000 {
            assert_eq!(percent(numerator, 20_000), format!("{:.1}", numerator as f64 / 20_000.0 * 100.0));
        }
    }

    #[test]
    fn huge_quotients_are_rounded_once() {
        // Converting the numerator first would round it down to a tie, and then down again.
        assert_eq!(divide(3 * (1 << 53) + 4, 3), ((1u64 << 53) + 2) as f64);
        assert_eq!(divide(-(1 << 100), 1 << 102), -0.25);
        assert_eq!(divide((1 << 53) + 1, 3), 3_002_399_751_580_331.0);
    }
}
