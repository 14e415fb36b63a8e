export const createTreeFile = (id, bodyXml) =>
  `<root BTCPP_format="4"><BehaviorTree ID="${id}">${bodyXml}</BehaviorTree></root>`;

const createNavigationXml = (plannerXml) => `
  <RecoveryNode number_of_retries="2">
    <PipelineSequence>
      <RateController hz="1">${plannerXml}</RateController>
      <FollowPath path="{path}" error_code_id="{follow_path_error_code}"/>
    </PipelineSequence>
    <Sequence>
      <Fallback>
        <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
      </Fallback>
      <ReactiveFallback><GoalUpdated/><Spin spin_dist="1.57"/></ReactiveFallback>
    </Sequence>
  </RecoveryNode>`;

const PLANNER_OUTPUTS = 'path="{path}" error_code_id="{compute_path_error_code}"';

/** Default trees with the structure of Nav2's, by file name. */
export const NAVIGATOR_TREES = {
  'to_pose.xml': createTreeFile('ToPose', createNavigationXml(`<ComputePathToPose goal="{goal}" ${PLANNER_OUTPUTS}/>`)),
  'through_poses.xml': createTreeFile(
    'ThroughPoses',
    createNavigationXml(`
      <Sequence>
        <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.7"/>
        <ComputePathThroughPoses goals="{goals}" ${PLANNER_OUTPUTS}/>
      </Sequence>`),
  ),
};
