export function getServerSideProps({ query }) {
  return { props: { day: query.day } };
}

export default function Tickets({ day }) {
  return <h1>{`A ticket for ${day}`}</h1>;
}
