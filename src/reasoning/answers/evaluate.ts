import { type Expression, FUNCTIONS, type Operator } from "./expression.ts";
import { combineDimensions, DIMENSIONLESS, describeDimension, equalDimensions, type UnitDimension } from "./units.ts";

/** A number in SI units. */
export interface Amount {
  value: number;
  dimension: UnitDimension;
}

/** Why an expression has no value. */
export interface ExpressionFault {
  fault: "dimension" | "name";
  message: string;
}

function isPure({ dimension }: Amount): boolean {
  return equalDimensions(dimension, DIMENSIONLESS);
}

function call(name: string, argument: Amount): Amount | ExpressionFault {
  const value = FUNCTIONS.get(name)?.(argument.value) ?? Number.NaN;
  if (name === "sqrt") return { value, dimension: combineDimensions(DIMENSIONLESS, argument.dimension, 0.5) };
  if (name === "abs" || name === "minus" || isPure(argument)) return { value, dimension: argument.dimension };
  return { fault: "dimension", message: `${name} is taken of ${describeDimension(argument.dimension)}` };
}

function operate(operator: Operator, a: Amount, b: Amount): Amount | ExpressionFault {
  if (operator === "*") return { value: a.value * b.value, dimension: combineDimensions(a.dimension, b.dimension, 1) };
  if (operator === "/") return { value: a.value / b.value, dimension: combineDimensions(a.dimension, b.dimension, -1) };
  if (operator === "^") {
    if (!isPure(b)) return { fault: "dimension", message: `an exponent is in ${describeDimension(b.dimension)}` };
    const dimension = isPure(a) ? DIMENSIONLESS : combineDimensions(DIMENSIONLESS, a.dimension, b.value);
    return { value: a.value ** b.value, dimension };
  }
  const value = operator === "+" ? a.value + b.value : a.value - b.value;
  // A bare zero is zero of anything.
  if (a.value === 0 && isPure(a)) return { value, dimension: b.dimension };
  if (equalDimensions(a.dimension, b.dimension) || (b.value === 0 && isPure(b)))
    return { value, dimension: a.dimension };
  const [first, second] = [a, b].map(({ dimension }) => describeDimension(dimension));
  return { fault: "dimension", message: `it adds or subtracts ${first} and ${second}` };
}

/** The value and dimension of an expression. A temperature is read as a difference. */
export function evaluateExpression(
  expression: Expression,
  lookUp?: (name: string) => Amount | undefined,
): Amount | ExpressionFault {
  switch (expression.kind) {
    case "number": {
      const { value, unit } = expression;
      return { value: value * (unit?.factor ?? 1), dimension: unit?.dimension ?? DIMENSIONLESS };
    }
    case "name":
      if (expression.name === "pi") return { value: Math.PI, dimension: DIMENSIONLESS };
      return lookUp?.(expression.name) ?? { fault: "name", message: `"${expression.name}" has no value` };
    case "call": {
      const argument = evaluateExpression(expression.argument, lookUp);
      return "fault" in argument ? argument : call(expression.name, argument);
    }
    case "operation": {
      const left = evaluateExpression(expression.left, lookUp);
      if ("fault" in left) return left;
      const right = evaluateExpression(expression.right, lookUp);
      return "fault" in right ? right : operate(expression.operator, left, right);
    }
  }
}
