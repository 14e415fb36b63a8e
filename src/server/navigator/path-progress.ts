import { getPlanarDistance, type Path, type Point2D } from '../../ros/messages/geometry.ts';

/** Tracks a robot along one path. The cost of a query is proportional to the poses in the search window. */
export class PathProgress {
  private readonly points: readonly Point2D[];
  /** For each point, the length of the path up to it. */
  private readonly cumulativeLengths: readonly number[];
  private readonly searchWindowMetres: number;
  private closestIndex = 0;

  constructor({ poses }: Path, searchWindowMetres: number) {
    const points = poses.map(({ pose }) => pose.position);
    let length = 0;
    this.points = points;
    this.cumulativeLengths = points.map(
      (point, index) => (length += getPlanarDistance(points[index - 1] ?? point, point)),
    );
    this.searchWindowMetres = searchWindowMetres;
  }

  get endPoint(): Point2D | undefined {
    return this.points.at(-1);
  }

  /**
   * Returns the length of the path from its point closest to `position`. The search starts at the previous closest
   * point and covers the search window, so it does not skip to a later section that passes nearby.
   */
  getRemainingDistance(position: Point2D): number {
    const { points, cumulativeLengths, closestIndex: startIndex } = this;
    const maxLength = (cumulativeLengths[startIndex] ?? 0) + this.searchWindowMetres;
    let minDistance = Infinity;
    // The first point after the window is included, because a segment can be longer than the window.
    for (let index = startIndex; index < points.length && (cumulativeLengths[index - 1] ?? 0) <= maxLength; index++) {
      const distance = getPlanarDistance(points[index] as Point2D, position);
      if (distance >= minDistance) continue;
      minDistance = distance;
      this.closestIndex = index;
    }
    return (cumulativeLengths.at(-1) ?? 0) - (cumulativeLengths[this.closestIndex] ?? 0);
  }
}
