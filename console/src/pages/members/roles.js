/** From the fewest rights to the most. @type {Schema<"Caller">["role"][]} */
export const ROLES = ["reader", "writer", "admin"];
